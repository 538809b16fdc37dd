// The file in which a reader passes on their ticks and notes. docs/release.md describes it.
const FORMAT = "qa-gate-progress";
const VERSION = 1;
const MOST_BYTES = 1_000_000;
const release = $("#team").dataset;

function myFile() {
  const tickOf = ({ key, kind, path, line, name, lines, expected }) =>
    ({ key, kind, path, line: Number(line), name, lines: Number(lines), expected_defects: Number(expected) });
  const noteOf = (note) => ({ key: note.key, path: note.path, line: lineOf(note), code: note.code, text: note.text.trim() });
  const { repository, base, head, lines } = release;
  return {
    format: FORMAT,
    version: VERSION,
    release: { repository, base, head, listed: listed.length, lines: Number(lines), expected_defects: Number(work.dataset.expected) },
    reader: me.name,
    saved: new Date().toISOString(),
    independent: !store.get("swayed"),
    read: [...me.read].map((key) => tickOf(taskOf.get(key).dataset)),
    defects: me.notes.map(noteOf).sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line),
  };
}

function download(file) {
  const name = `${release.files}-${personOf(file.reader).replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  const content = new Blob([JSON.stringify(file, null, 1), "\n"], { type: "application/json" });
  element("a", { href: URL.createObjectURL(content), download: name }).click();
  return name;
}

const rangeOf = ({ repository, base, head }) => `${repository} ${base.slice(0, 7)}..${head.slice(0, 7)}`;

function isWhole(file) {
  const hasTexts = (object, ...keys) => keys.every((key) => typeof object?.[key] === "string");
  return (
    file.version === VERSION &&
    hasTexts(file, "reader", "saved") &&
    personOf(file.reader) &&
    Date.parse(file.saved) &&
    hasTexts(file.release, "repository", "base", "head") &&
    [file.read, file.defects].every(Array.isArray) &&
    file.read.every((tick) => hasTexts(tick, "key")) &&
    file.defects.every((note) => hasTexts(note, "key", "path", "code", "text") && Number.isInteger(note.line))
  );
}

// Throws an error whose message says why a file is refused.
async function readProgress(chosen) {
  if (chosen.size > MOST_BYTES) throw new Error("it is over 1 MB, too large for a progress file.");
  const file = await new Response(chosen).json().catch(() => {
    throw new Error("it is not JSON in UTF-8. Have it saved again from this page.");
  });
  if (file?.format !== FORMAT) throw new Error("it is no progress file. A reader makes one with Save my file.");
  if (file.version > VERSION) {
    throw new Error(`it is version ${file.version}, and this page reads version ${VERSION}. Make the page again with a newer qa-gate.`);
  }
  if (!isWhole(file)) throw new Error("it is damaged. Have it saved again from this page.");
  if (file.release.base !== release.base) {
    throw new Error(`it is from another release, ${rangeOf(file.release)}. This page is of ${rangeOf(release)}.`);
  }
  return file;
}
