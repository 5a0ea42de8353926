// What the dashboard reads of the routes under /targets/NAME/coverage.

interface Advice {
  kind: string;
  text: string;
  file?: string;
  line?: number;
  edges?: number;
  bug?: number;
}

interface CoverageSummary {
  time: Time | null;
  campaign_id: Count;
  measured_inputs: Count;
  failed_inputs: Count;
  measured_edges: Count;
  total_edges: Count;
  measured_functions: Count;
  total_functions: Count;
  measured_lines: Count;
  total_lines: Count;
  blockers: Count;
  blocked_edges: Count;
  indirect_edges: Count;
  indirect_calls: Count;
  uncalled_edges: Count;
  startup_edges: Count;
  other_edges: Count;
  notes: string[];
}

interface TargetCoverage {
  advice: Advice | null;
  report: CoverageSummary | null;
}

/** A part of a list, of which count rows match. */
interface Slice<Row> {
  count: number;
  rows: Row[];
}

interface Reach {
  measured_edges: Count;
  total_edges: Count;
}

interface Place {
  function: string | null;
  /** Without types and parameters. */
  short_name: string | null;
  file: string | null;
  line: Count;
}

interface CoveredFile extends Reach {
  id: number;
  file: string | null;
  source: "kept" | "missing" | "changed" | "too-large";
  measured_lines: Count;
  total_lines: Count;
  measured_functions: Count;
  total_functions: Count;
}

interface CoveredFunction extends Reach, Place {
  inlined: boolean | null;
}

/** Code that was never reached, or the place before it. */
interface UnreachedCode extends Place {
  edges: Count;
  module: string | null;
  address: string | null;
}

interface Blocker extends UnreachedCode {
  inlined_in: string | null;
  inlined_in_short_name: string | null;
  next_file: string | null;
  next_line: Count;
  shared_edges: Count;
  indirect_calls: Count;
  input_sha256: string | null;
}

/** A line's number, its edges that were reached, and all its edges. */
type LineEdges = [number, number, number];

interface CoveragePoint {
  time: Time;
  campaign_id: number;
  measured_edges: number;
  total_edges: Count;
  digest: string | null;
  revision: string | null;
  build_changed: boolean;
}
