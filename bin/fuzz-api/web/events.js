// Server-sent events, read by hand since EventSource can neither send the token nor notice a silent peer.

/** @typedef {{ type: string, data: string, id: string | null }} ServerEvent */

/**
 * Yields the events that each chunk completes, which are none for a heartbeat. One that is cut off is dropped.
 * @param {ReadableStream<Uint8Array>} body
 * @returns {AsyncGenerator<ServerEvent[], void>}
 */
export async function* readEvents(body) {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (unfinished + decoder.decode(chunk.value, { stream: true })).split("\n\n");
    unfinished = blocks.pop() ?? "";
    yield blocks.flatMap(parseBlock);
  }
}

/** @param {string} block @returns {ServerEvent[]} */
function parseBlock(block) {
  const data = [];
  let type = "message", id = null;
  for (const line of block.split("\n")) {
    const [, field, value = ""] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
    if (field === "data") data.push(value);
    else if (field === "event") type = value;
    else if (field === "id") id = value;
  }
  return data.length > 0 ? [{ type, data: data.join("\n"), id }] : [];
}
