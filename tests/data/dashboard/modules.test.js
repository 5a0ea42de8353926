// The dashboard's modules that need no browser.
import assert from "node:assert/strict";
import test from "node:test";

import { secondsSince, setClock } from "./clock.js";
import { readEvents } from "./events.js";
import * as format from "./format.js";

/** @type {[(value: any) => unknown, [unknown, unknown][]][]} */
const CASES = [
  [format.count, [[null, "–"], [0, "0"], [1234567, "1,234,567"]]],
  [format.rate, [[null, "–"], [0, "0/s"], [0.25, "0.25/s"], [12345, "12.3K/s"], [999999, "1M/s"]]],
  [format.hourly, [[null, "–"], [0, "0/h"], [0.00001, "0.036/h"], [2, "7.2K/h"]]],
  [format.percent, [[null, "–"], [0.00667, "0.67%"], [0.456, "46%"], [1, "100%"]]],
  [format.size, [[null, "–"], [0, "0 B"], [1023, "1023 B"], [1536, "1.5 KiB"], [2 ** 31, "2 GiB"], [2 ** 50, "1024 TiB"]]],
  [format.duration, [[null, "–"], [-3, "0s"], [59.9, "59s"], [3600, "1h"], [3659, "1h"], [5400, "1h 30m"], [180000, "2d 2h"]]],
  [format.parseDuration, [["90", 90], ["1h30m", 5400], ["2d 1s", 172801], ["", null], ["h", null], ["-1", null], ["1m1h", null]]],
  [format.printable, [["a\tb\nü", "a\tb\nü"], ["\x1b[2J\r", "\\x1b[2J\\x0d"], ["\u202egnp", "\\u202egnp"]]],
  [(bytes) => format.hexdump(new Uint8Array(bytes), 2), [[[], ""], [[65, 0, 255], "0000  41 00  A.\n0002  ff     ."]]],
];

for (const [convert, pairs] of CASES)
  test(convert.name || "hexdump", () => pairs.forEach(([value, text]) => assert.equal(convert(value), text)));

test("a stream gives the same events wherever it is cut, and never half of one", async () => {
  const bytes = new TextEncoder().encode(
    ": \n\nevent: log\nid: 7\ndata:   ü: \u2028\n\nevent: log\ndata: \n\ndata:a\ndata: b\n\nid: 9\ndata: cut of");
  for (let cut = 0; cut <= bytes.length; cut++) {
    const body = new ReadableStream({
      start(stream) {
        stream.enqueue(bytes.slice(0, cut));
        stream.enqueue(bytes.slice(cut));
        stream.close();
      },
    });
    const all = [];
    for await (const events of readEvents(body)) all.push(...events);
    assert.deepEqual(all, [
      { type: "log", id: "7", data: "  ü: \u2028" },
      { type: "log", id: null, data: "" },
      { type: "message", id: null, data: "a\nb" },
    ]);
  }
});

test("ages are by the host's clock", () => {
  setClock("Sat, 01 Jan 2000 12:00:00 GMT");
  setClock(null);
  assert.equal(Math.floor(secondsSince("2000-01-01T11:00:00Z") / 60), 60);
});
