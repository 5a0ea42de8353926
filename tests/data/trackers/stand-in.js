// A stand-in for the parts of GitHub's or GitLab's API that fuzz-tracker uses, written from their documentation;
// or, given the address of a real tracker, a proxy in front of that. It listens on loopback.
// usage: node stand-in.js github|gitlab|URL
//
// In the current directory it writes "port", a line to "requests" for each request, and "issues.json". The file
// "public" makes the project public. The file "fault" holds a pattern for "METHOD PATH" and, on a second line,
// what happens to the next request that matches:
//
//     lose   it has its effect, and the connection is cut     hold   the same, and no reply ever comes
//     drop   it has no effect, and the connection is cut      limit  a rate limit, for an hour
//     STATUS that status, with the request's token in the message
"use strict";
const fs = require("fs"), http = require("http");

const kind = process.argv[2], TOKEN = "the-token-of-the-stand-in";
const issues = [];

const isGitHub = kind === "github";
const PROJECT = isGitHub ? "/api/v3/repos/team/parser" : "/api/v4/projects/group%2Fteam%2Fparser";
const BODY = isGitHub ? "body" : "description", OPEN = isGitHub ? "open" : "opened";

function page(items, url) {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 20), 100), number = Number(url.searchParams.get("page") ?? 1);
  const headers = number * size < items.length ? { link: `<${url.origin}${url.pathname}?page=${number + 1}>; rel="next"` } : {};
  return [200, items.slice((number - 1) * size, number * size), headers];
}

function create(fields, url) {
  if (!fields.title || fields.title.length > 255 || (fields[BODY] ?? "").length > 65536) return [isGitHub ? 422 : 400, { message: "Validation Failed" }];
  const number = issues.length + 1, link = `${url.origin}/team/parser/issues/${number}`;
  issues.push({ id: 9000 + number, title: fields.title, [BODY]: fields[BODY], state: OPEN, labels: [], comments: [],
    ...(isGitHub ? { number, html_url: link } : { iid: number, web_url: link }) });
  return [201, issues.at(-1)];
}

function list(url) {
  const since = url.searchParams.get(isGitHub ? "since" : "updated_after");
  if (since !== null && !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(since)) return [422, { message: "bad time" }];
  const state = url.searchParams.get("state") ?? (isGitHub ? "open" : "all");
  const chosen = issues.filter((issue) => state === "all" || issue.state === state);
  return page(url.searchParams.get(isGitHub ? "direction" : "sort") === "asc" ? chosen : chosen.reverse(), url);
}

function edit(issue, fields) {
  if (isGitHub && fields.state) issue.state = fields.state;
  if (!isGitHub && fields.state_event) issue.state = { close: "closed", reopen: OPEN }[fields.state_event];
  if (!isGitHub && fields.add_labels) issue.labels.push(...fields.add_labels.split(","));
  return [200, issue];
}

function answer(request, url, fields) {
  if (request.headers.authorization !== `Bearer ${TOKEN}`) return [401, { message: isGitHub ? "Bad credentials" : "401 Unauthorized" }];
  if (isGitHub && !request.headers["user-agent"]) return [403, { message: "no User-Agent" }];
  const [, number, rest = ""] = /^\/issues\/(\d+)(.*)/.exec(url.pathname.slice(PROJECT.length)) ?? [];
  const route = `${request.method} ${number ? `/issues/N${rest}` : url.pathname.slice(PROJECT.length)}`, issue = issues[number - 1];
  const comments = isGitHub ? "comments" : "notes", isPublic = fs.existsSync("public");

  if (!url.pathname.startsWith(PROJECT) || (number && !issue)) return [404, { message: "Not Found" }];
  if (route === "GET ") return [200, isGitHub ? { private: !isPublic } : { visibility: isPublic ? "public" : "private" }];
  if (route === "GET /issues") return list(url);
  if (route === "POST /issues") return create(fields, url);
  if (route === "GET /issues/N") return [200, issue];
  if (route === `${isGitHub ? "PATCH" : "PUT"} /issues/N`) return edit(issue, fields);
  if (route === `GET /issues/N/${comments}`) return page(issue.comments, url);
  if (route === `POST /issues/N/${comments}`) return [201, issue.comments[issue.comments.push({ body: fields.body }) - 1]];
  if (isGitHub && route === "POST /issues/N/labels") return [200, (issue.labels.push(...fields.labels), issue.labels)];
  return [404, { message: "Not Found" }];
}

async function forward(request, body) {
  const { authorization, "content-type": type = "application/json" } = request.headers;
  const reply = await fetch(kind + request.url, { method: request.method, headers: { authorization, "content-type": type }, body: body || undefined });
  return [reply.status, await reply.json(), reply.headers.has("link") ? { link: reply.headers.get("link") } : {}];
}

function takeFault(line) {
  const [pattern, fault] = fs.existsSync("fault") ? fs.readFileSync("fault", "utf8").split("\n") : [];
  if (!fault || !new RegExp(pattern).test(line)) return null;
  fs.unlinkSync("fault");
  return fault;
}

function limited() {
  const reset = String(Math.floor(Date.now() / 1000) + 3600);
  return isGitHub ? [403, { message: "API rate limit exceeded" }, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset }]
    : [429, { message: "Retry later" }, { "retry-after": "3600", "ratelimit-reset": reset }];
}

function publish(name, text) {
  fs.writeFileSync(`${name}.new`, text);
  fs.renameSync(`${name}.new`, name);
}

const server = http.createServer(async (request, response) => {
  const url = new URL(request.url, `http://${request.headers.host}`), line = `${request.method} ${url.pathname}`;
  const chunks = [];
  for await (const chunk of request) chunks.push(chunk);
  const body = Buffer.concat(chunks).toString(), fault = takeFault(line);

  let reply = [];
  if (fault === "limit") reply = limited();
  else if (Number(fault)) reply = [Number(fault), { message: `refused ${request.headers.authorization}` }];
  else if (fault !== "drop") reply = kind.includes("://") ? await forward(request, body) : answer(request, url, JSON.parse(body || "{}"));
  publish("issues.json", JSON.stringify(issues));
  fs.appendFileSync("requests", `${line} ${fault ?? reply[0]}\n`);
  if (fault === "lose" || fault === "drop") request.socket.destroy();
  else if (fault !== "hold") response.writeHead(reply[0], { "content-type": "application/json", ...reply[2] }).end(JSON.stringify(reply[1]));
});
publish("issues.json", "[]");
server.listen(0, "127.0.0.1", () => publish("port", String(server.address().port)));
