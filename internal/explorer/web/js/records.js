// Reads the tables of integers that records.go writes.

/** @typedef {{ fields: string[], length: number, data: string }} StoredRecords */
/**
 * @template {string} Field
 * @typedef {Record<Field, Int32Array>} Records
 */

/**
 * @param {StoredRecords} stored
 * @returns {Records<string>} an array for each field
 */
export function readRecords({ fields, length, data }) {
  const bytes = atob(data);
  const arrays = fields.map(() => new Int32Array(length));
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = bytes.charCodeAt(at++);
      value |= (byte & 0x7f) << shift;
    }
    return value;
  };
  for (let row = 0; row < length; row++) {
    for (let field = 0, differs = varint(); field < arrays.length; field++, differs >>= 1) {
      const zigzag = differs & 1 ? varint() : 0;
      const values = arrays[field];
      values[row] = (row > 0 ? values[row - 1] : 0) + ((zigzag >>> 1) ^ -(zigzag & 1));
    }
  }
  return Object.fromEntries(fields.map((field, i) => [field, arrays[i]]));
}

/**
 * Returns a way to find the rows that have a key, in their order. The first call sorts them, by counting.
 * @param {Int32Array} keys a negative one is left out
 * @param {number} size more than any key
 * @returns {(key: number) => number[]}
 */
export function indexBy(keys, size) {
  const sorted = once(() => {
    const starts = new Int32Array(size + 1);
    for (let row = 0; row < keys.length; row++) if (keys[row] >= 0) starts[keys[row]]++;
    for (let key = 1; key <= size; key++) starts[key] += starts[key - 1];
    const rows = new Int32Array(keys.length);
    for (let row = keys.length - 1; row >= 0; row--) if (keys[row] >= 0) rows[--starts[keys[row]]] = row;
    return { starts, rows };
  });
  return (key) => {
    const { starts, rows } = sorted();
    const found = [];
    for (let i = starts[key]; i < starts[key + 1]; i++) found.push(rows[i]);
    return found;
  };
}

/**
 * Puts work off until its result is first needed.
 * @template T
 * @param {() => T} make
 * @returns {() => T}
 */
export function once(make) {
  /** @type {T | undefined} */
  let made;
  return () => (made ??= make());
}

/**
 * Adds a value to the list that a map has for a key.
 * @template K, V
 * @param {Map<K, V[]>} map
 * @param {K} key
 * @param {V} value
 */
export function addTo(map, key, value) {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}
