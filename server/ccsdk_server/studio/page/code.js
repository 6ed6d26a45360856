// The Python and the command line that make a piece.

/** @param {Record<string, string>} piece */
export function python({ text, ...options }) {
  const named = Object.entries(options).map(([name, value]) => `, ${name}=${JSON.stringify(value)}`);
  return `import ccsdk\n\nccsdk.write(${JSON.stringify(text)}, "calligraphy.png"${named.join("")})`;
}

/** For a POSIX shell. @param {Record<string, string>} piece */
export function shell({ text, ...options }) {
  /** @param {string} word */
  const quoted = (word) => (/^[\p{L}\p{N}_.-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const flags = Object.entries(options).map(([name, value]) => ` --${name.replace("_", "-")}=${quoted(value)}`);
  return `ccsdk generate${flags.join("")} -o calligraphy.png -- ${quoted(text)}`;
}
