// The instructor's line to the room: the key, the view, and commands.

import { Follower, Refusal, request } from "./connection.js";

const SLOW_PATIENCE = 120000; // a large network or a long export

// The key leaves the address bar at once, since the page is projected.
function takeKey() {
  if (!location.hash) return false;
  localStorage.setItem("key", location.hash.slice(1));
  history.replaceState(null, "", "/instructor");
  return true;
}

takeKey();
addEventListener("hashchange", () => takeKey() && location.reload());

export class Controls {
  refusal = null;
  notes = [];
  busy = 0;
  #options = { headers: { "X-Room-Key": encodeURIComponent(localStorage.getItem("key") ?? "") } };
  #fetched = new Map();

  constructor(draw) {
    this.draw = draw;
    this.follower = new Follower((seen) => `/instructor/state?seen=${seen}`, draw, this.#options);
  }

  get view() {
    return this.follower.view;
  }

  // Returns what `path` gave for this version, or null until that has come.
  fetched(path, version) {
    if (this.#fetched.get(path)?.version !== version) {
      const entry = { version, value: null };
      this.#fetched.set(path, entry);
      request(`/instructor/${path}`, { ...this.#options, patience: SLOW_PATIENCE }).then(
        (value) => {
          entry.value = value;
          this.draw();
        },
        (error) => {
          if (error instanceof Refusal) this.refusal = error.message;
          else setTimeout(() => this.#forget(path, entry), 1000);
          this.draw();
        },
      );
    }
    return this.#fetched.get(path).value;
  }

  #forget(path, entry) {
    if (this.#fetched.get(path) === entry) this.#fetched.delete(path);
    this.draw();
  }

  // Each of these resolves to whether it worked.
  steer(command, fields = {}) {
    return this.#trying(() => this.#post("steer", JSON.stringify({ command, ...fields })));
  }

  changeNetwork(command, fields) {
    return this.#trying(() => this.#post("network", JSON.stringify({ command, ...fields })));
  }

  open(name, content = "") {
    return this.#trying(() => this.#post(`open?${new URLSearchParams({ name })}`, content));
  }

  handIn(files) {
    return this.#trying(async () => {
      for (const file of files) {
        await this.#post(`hand-in?${new URLSearchParams({ name: file.name })}`, file).catch((error) => {
          if (!(error instanceof Refusal)) throw error;
          this.notes.push(error.message);
        });
      }
    });
  }

  download(name) {
    return this.#trying(async () => {
      const content = await request(`/instructor/export/${name}`, { ...this.#options, patience: SLOW_PATIENCE });
      const link = { href: URL.createObjectURL(content), download: `${this.view.name} ${name}` };
      Object.assign(document.createElement("a"), link).click();
    });
  }

  async #post(path, body) {
    const options = { ...this.#options, method: "POST", body, patience: SLOW_PATIENCE };
    const view = await request(`/instructor/${path}`, options);
    this.notes.push(...view.notes);
    this.follower.take(view);
  }

  async #trying(work) {
    Object.assign(this, { refusal: null, notes: [], busy: this.busy + 1 });
    this.draw();
    try {
      await work();
      return true;
    } catch (error) {
      this.refusal = error instanceof Refusal ? error.message : "The room did not answer. Try that again.";
      return false;
    } finally {
      this.busy -= 1;
      this.draw();
    }
  }
}
