// Talking to the room over a network that comes and goes.

const PATIENCE = 20000; // longer than the server keeps a request waiting
const RETRY = 1000;

// The room said no, so trying again would not help.
export class Refusal extends Error {}

export async function request(url, { signal, patience = PATIENCE, ...options } = {}) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), patience);
  signal?.addEventListener("abort", () => abort.abort());
  try {
    const response = await fetch(url, { ...options, signal: abort.signal });
    if (response.status >= 500) throw new Error("The room could not answer.");
    if (response.status === 413) throw new Refusal("That is too large to send.");
    if (!response.ok) throw new Refusal((await response.json().catch(() => ({}))).error ?? "The room refused that.");
    if (response.status === 204) return null;
    return await (response.headers.get("content-type").includes("json") ? response.json() : response.blob());
  } finally {
    clearTimeout(timer);
  }
}

export function pause(milliseconds = RETRY) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

// Keeps `view` as the server has it, and calls `draw` at each change. `address` gives the URL for a digest.
export class Follower {
  view = null;
  problem = null;
  #abort = new AbortController();

  constructor(address, draw, options = {}) {
    Object.assign(this, { address, draw, options });
    for (const type of ["online", "pageshow"]) addEventListener(type, () => this.refresh());
    document.addEventListener("visibilitychange", () => this.refresh());
  }

  // Take the view that came with a reply. If it is stale already, the next request says so at once.
  take(view) {
    Object.assign(this, { view, problem: null });
    this.draw();
    this.refresh();
  }

  // A hidden tab does not ask, since a browser allows only six connections to one server.
  refresh() {
    this.#abort.abort();
    this.#abort = new AbortController();
    if (!document.hidden || !this.view) this.#follow(this.#abort.signal);
  }

  async #follow(signal) {
    while (!signal.aborted) {
      try {
        const view = await request(this.address(this.problem ? "" : (this.view?.digest ?? "")), {
          ...this.options,
          signal,
        });
        if (signal.aborted) return;
        Object.assign(this, { view: view ?? this.view, problem: null });
      } catch (error) {
        if (signal.aborted) return;
        this.problem = error instanceof Refusal ? error.message : "No connection to the room. Trying again…";
      }
      this.draw();
      if (document.hidden) return;
      if (this.problem) await pause();
    }
  }
}
