// For each path on stdin, print its comments' byte ranges by the TypeScript
// compiler's parser, which NODE_PATH has to reach.
const fs = require("fs");
const ts = require("typescript");

function comments(path) {
  const text = fs.readFileSync(path, "utf8");
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest);
  if (file.parseDiagnostics.length > 0) return null;
  const ranges = [];
  let chars = 0;
  let bytes = 0;
  const byteOffset = (to) => {
    bytes += Buffer.byteLength(text.slice(chars, to));
    chars = to;
    return bytes;
  };
  // Whatever lies between two tokens is white space or comment.
  const visit = (node) => {
    if (ts.isJSDoc(node) || node.kind === ts.SyntaxKind.JsxText) return;
    if (!ts.isToken(node)) return node.getChildren(file).forEach(visit);
    const start = node.getStart(file);
    if (text.slice(node.pos, start).trim()) ranges.push([byteOffset(node.pos), byteOffset(start)]);
  };
  visit(file);
  return ranges;
}

for (const path of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  process.stdout.write(JSON.stringify(comments(path)) + "\n");
}
