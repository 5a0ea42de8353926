// What the dashboard reads of fuzz-api's answers; /openapi.json has them whole. Null is what nobody has said.

type Count = number | null;
/** RFC 3339. */
type Time = string;
type State = "queued" | "starting" | "running" | "paused" | "crashed" | "restarting" | "completed" | "failed";
/** A state in words for people. */
type StateWord = State | "resuming" | "stopped" | "expired";
type BugStatus = "new" | "reported" | "ignored" | "fixed";

interface Build {
  attempt: number;
  variant: string | null;
  program: string | null;
  digest: string | null;
  revision: string | null;
  modules: string | null;
  fork_workers: Count;
}

type EdgesCaveat = "uncounted" | "may_be_inflated";

interface Figures {
  run_seconds: number;
  cpu_seconds: Count;
  executions: Count;
  mean_exec_per_second: Count;
  coverage_edges: Count;
  features: Count;
  corpus_inputs: Count;
  corpus_bytes: Count;
  peak_rss_bytes: Count;
  peak_memory_bytes: Count;
  crash_count: number;
  measured_edges: Count;
  measured_functions: Count;
}

interface ModuleShare {
  module: string;
  key: string;
  inputs: number;
  answers: number;
  stopped: boolean;
  failure?: string;
}

interface Credit {
  name: string;
  attempts: number;
  cpu_seconds: number;
  new_edges: Count;
  new_bugs: number;
}

interface Campaign extends Figures {
  id: number;
  target: string;
  instance: string;
  runner: string;
  unsaved_reports: number;
  loaded_modules: string[] | null;
  module_shares: ModuleShare[] | null;
  module_problem: string | null;
  surveyed_at: Time | null;
  state: State;
  exit_reason: string | null;
  detail: string | null;
  words: { state: StateWord; note: string; started: string };
  created_at: Time;
  changed_at: Time;
  ended_at: Time | null;
  cpus: number;
  memory_limit_bytes: number;
  rss_limit_bytes: Count;
  priority: number;
  retries: number;
  retry_count: number;
  attempt_count: number;
  keep_going: boolean;
  duration_seconds: Count;
  slice_seconds: Count;
  until: Time | null;
  memory_bytes: Count;
  exec_per_second: Count;
  last_status_at: Time | null;
  last_find_at: Time | null;
  measured_at: Time | null;
  total_edges: Count;
  edges_caveat: EdgesCaveat | null;
  unseen_counters: Count;
  total_functions: Count;
  modules: string | null;
  env_overrides: Record<string, string>;
  builds: Build[];
  cpu_share: Count;
  yield: Count;
  yield_trend: "new" | "growing" | "plateau" | "dying" | "unmeasured" | null;
  yield_reason: string | null;
  dying_on_bug: Count;
  variant_problem: string | null;
  coverage_variant: string | null;
  variants: Credit[];
  levers: Credit[];
}

/** Run seconds and edges. */
type Trend = [number, number][];

interface TargetStatus {
  name: string;
  configured: boolean;
  problem: string | null;
  bugs: Record<BugStatus, number>;
  campaigns: (Campaign & { trend: Trend; advice: Advice | null })[];
}

interface Overview {
  problem: string | null;
  targets: TargetStatus[];
}

interface Target {
  name: string;
  runner: string;
  engine: string;
  problem: string | null;
  cpus: number;
  memory_bytes: number;
  priority: number;
  retries: number;
  keep_going: boolean;
  duration_seconds: Count;
  slice_seconds: Count;
  modules: string | null;
  env_overrides: Record<string, string>;
}

/** A core is 100000. */
interface Resources {
  cpu_allocated: number;
  cpu_total: number;
  memory_allocated_mb: number;
  memory_total_mb: number;
  cpu_remaining: number;
  memory_remaining_mb: number;
  disk_free_bytes: Count;
  disk_reserve_bytes: Count;
}

interface Sample {
  run_seconds: number;
  exec_per_second: Count;
  coverage_edges: Count;
  edges_caveat: EdgesCaveat | null;
  corpus_inputs: Count;
}

interface Attempt {
  attempt: number;
  started_at: Time;
  ended_at: Time | null;
  variant: string | null;
  levers: string[];
  exit_status: Count;
  reason: string | null;
  detail: string | null;
}

interface Crash {
  id: number;
  kind: string;
  size: Count;
  discovered_at: Time;
  path: string;
  verdict: string | null;
  problem: string | null;
  bug_id: Count;
  kept: boolean;
}

interface Answer {
  module: string;
  /** Absent without the token. */
  result?: string | null;
  group: Count;
  suspect: boolean;
  failure?: string;
}

interface VariantResult {
  target: string;
  variant: string;
  result: "fails" | "passes" | "other";
  title: string | null;
}

interface Bug {
  id: number;
  title: string;
  status: BugStatus;
  url: string | null;
  kind: string;
  signature: string;
  weak: boolean;
  hits: number;
  first_seen: Time | null;
  last_seen: Time | null;
  lost_seconds: Count;
  targets: string[];
  campaign_id: Count;
  size: Count;
  minimised: boolean;
  runs: Count;
  reproduced: Count;
  severity: "low" | "medium" | "high";
  first_bad_revision: string | null;
  first_bad_subject: string | null;
  first_bad_exact: boolean;
  first_bad_note: string | null;
  regression_first_bad_subject: string | null;
  regression_first_bad_exact: boolean;
  regression_first_bad_note: string | null;
  fixed_revision: string | null;
  fixed_subject: string | null;
  fixed_exact: boolean;
  fixed_note: string | null;
  last_good_revision: string | null;
  regression: boolean;
  regressed_at: string | null;
  regression_first_bad_revision: string | null;
  split_from: number | null;
  suspects: string[] | null;
  answers: Answer[] | null;
  silent_modules: string[] | null;
  variants: VariantResult[] | null;
}

interface BugExample {
  id: number;
  target: string;
  variant: string | null;
  hits: number;
  size: Count;
  passes: boolean;
  file: string | null;
  line: Count;
}

interface BugReport extends Bug {
  report: string | null;
  command: string | null;
  examples: BugExample[];
}

interface SourceFunction {
  function: string;
  file: string | null;
}

interface Comparison {
  campaigns: [Campaign, Campaign];
  differences: Record<keyof Figures, Count>;
  objections: string[];
  functions_gained: SourceFunction[] | null;
  functions_lost: SourceFunction[] | null;
}

interface Schedule {
  target: string;
  when: string;
  next_run: Time | null;
  problem: string | null;
}

interface Alert {
  id: number;
  received_at: Time;
  status: string;
  name: string | null;
  target: string | null;
}

// The dashboard's own.

type Child = Node | string | number | false | null | undefined;
type Children = Child | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>;

/** What main.js gives the function that shows a page. */
interface Page {
  root: HTMLElement;
  /** The variable parts of its path. */
  parts: string[];
  query: URLSearchParams;
  /** Aborts when the user leaves. */
  signal: AbortSignal;
  /** Replaces the page with the reason why there is none. */
  fail(error: Error): void;
}

/** What ask() shows. */
interface Form<T> {
  title: string;
  verb: string;
  danger?: boolean;
  /** Whether it may open over another. */
  atop?: boolean;
  /** What this throws is shown in the form, which keeps what was typed. */
  submit(values: Record<string, string>): Promise<T>;
  done?(result: T): unknown;
  /** In place of done, if the user gave up meanwhile. Without it, a form that was submitted cannot be cancelled. */
  undo?(result: T): unknown;
  /** The notice to show until then. */
  undoing?: string;
}

interface Column<Row> {
  title: string;
  cell(row: Row): Children;
  /** Classes of style.css. */
  style?: string;
  heading?: Children;
  sorted?: "ascending" | "descending";
}

interface Concern {
  level: "broken" | "stuck";
  what: string;
  remedy: string;
}

// As much of Chart.js 3 and 4 as charts.js uses.

interface ChartPoint {
  x: number;
  y: number | null;
}

interface Chart {
  data: { datasets: object[] };
  options: object;
  update(): void;
  destroy(): void;
}

declare var Chart: (new (canvas: HTMLCanvasElement, config: { type: "line" }) => Chart) | undefined;
