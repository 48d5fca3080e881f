// What the user has chosen lives after the # of the page's address, and the page follows that.
// So reloading, going back and sending the link all give the same view.

const address = {
  values: new URLSearchParams(),
  /** @type {(changed: Changed) => void} */
  listener: () => undefined,
  isAmending: false,

  /** @param {string} key */
  get(key) {
    return this.values.get(key) ?? "";
  },

  /**
   * An empty value takes its key out. Changes in a row that `amend` make one step of the history.
   * @param {Record<string, string>} changes
   */
  set(changes, amend = false) {
    const values = new URLSearchParams(this.values);
    for (const [key, value] of Object.entries(changes))
      if (value) values.set(key, value);
      else values.delete(key);
    if (String(values) === String(this.values)) return;
    history[amend && this.isAmending ? "replaceState" : "pushState"](null, "", `#${values}`);
    this.read();
    this.isAmending = amend;
  },

  read() {
    const before = this.values;
    this.values = new URLSearchParams(location.hash.slice(1));
    this.isAmending = false;
    keepingFocus(() => this.listener((...keys) => keys.some(key => before.get(key) !== this.values.get(key))));
  },

  /**
   * Calls the listener now, and after each change.
   * @param {(changed: Changed) => void} listener
   */
  follow(listener) {
    this.values = new URLSearchParams(location.hash.slice(1));
    this.listener = listener;
    addEventListener("popstate", () => this.read());
    listener(() => true);
  },
};
