// What the browser keeps over a reload: settings as text, and files and readings in IndexedDB.

/**
 * @template T
 * @param {string} key
 * @param {T} usual
 * @returns {T}
 */
export const setting = (key, usual) => JSON.parse(localStorage.getItem(key) ?? "null") ?? usual;

/**
 * @param {string} key
 * @param {unknown} value
 */
export const saveSetting = (key, value) => localStorage.setItem(key, JSON.stringify(value));

/** @type {Promise<IDBDatabase>} */
const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("ccsdk");
  opening.onupgradeneeded = () => opening.result.createObjectStore("kept");
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

/**
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} ask
 * @returns {Promise<unknown>}
 */
async function transact(mode, ask) {
  const transaction = (await database).transaction("kept", mode);
  const request = ask(transaction.objectStore("kept"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {string} key */
export const kept = (key) => transact("readonly", (store) => store.get(key));

/**
 * @param {string} key
 * @param {unknown} value
 */
export const keep = (key, value) => transact("readwrite", (store) => store.put(value, key));
