// The argument is "NAME DIGIT", as for kinds.cpp.
const [name, digit] = process.argv[2].split(" ");
class Reader {
  name(n) { return undefined["key" + n]; }
  size(n) { return [n].map((m) => new Array(-m)); }
  json(n) { return JSON.parse("{".repeat(n)); }
  magic(n) { throw new Error("bad magic " + n); }
  nest(n) { return this.nest(n + 1) + 1; }
}
new Reader()[name](Number(digit));
