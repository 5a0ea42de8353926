# Holds one reply against the OpenAPI document, which is the input. Prints "METHOD ROUTE STATUS", and
# then each complaint. Takes $method, $path, $status, $type and $body.
. as $document

| def resolved:
    if has("$ref") then .["$ref"] as $ref | $document | getpath($ref | split("/")[1:]) | resolved
    elif has("allOf") then
      .allOf | map(resolved)
      | {type: "object", properties: (map(.properties) | add), required: (map(.required // []) | add)}
    else . end;

  def types: type, if type == "number" and . == floor then "integer" else empty end;

  def complaints($schema; $place):
    ($schema | resolved) as $s | . as $value
    | if [types] - ([$s.type] | flatten) == [types] then "\($place) is \(tojson), and no \($s.type)"
      elif $s.enum and ($s.enum | index([$value]) | not) then "\($place) cannot be \(tojson)"
      elif type == "array" then .[] | complaints($s.items; $place + "[]")
      elif type == "object" and $s.properties then
        ((($s.required // []) - keys)[] | "\($place) lacks \(.)"),
        (keys[] as $key | if $s.properties[$key] then .[$key] | complaints($s.properties[$key]; "\($place).\($key)")
                          else "\($place).\($key) is not in the document" end)
      else empty end;

  (.paths | keys | map(select(. as $route | $path | test("^\($route | gsub("{[a-z]+}"; "[^/?]+"))($|[?])")))[0]) as $route
| (.paths[$route // ""][$method | ascii_downcase].responses // {}) as $responses
| ($responses[$status] // if $status | test("403|413|503") then $responses.default else null end) as $response
| "\($method) \($route) \($status)",
  if $response == null then "the document has no such reply"
  else ($response | resolved.content | .[$type | split(";")[0]] // .["*/*"]) as $content
    | if $content == null then "the document has no reply of the type \($type)"
      elif $content.schema then $body | fromjson | complaints($content.schema; "")
      else empty end
  end
