// Sending actions so that none is lost or applied twice. Each is numbered, and is sent until the server answers.

const RETRY_MILLISECONDS = 1000;

export class Channel {
  client = [...crypto.getRandomValues(new Uint32Array(3))].join("-");
  count = 0;
  waiting = [];

  // `hear` gets each answer, with the actions that it settles and the reason for any that was refused.
  constructor(hear, askForToken) {
    Object.assign(this, { hear, askForToken });
  }

  send(name, args, details) {
    this.waiting.push({ sent: { number: ++this.count, name, arguments: args }, ...details });
    this.refresh();
  }

  post(batch, keepalive = false) {
    const body = JSON.stringify({ client: this.client, actions: batch.map((each) => each.sent) });
    return fetch("/canvas/exchange", { method: "POST", headers: { "X-Token": this.token }, body, keepalive });
  }

  // One request at a time, so that answers come in order.
  async refresh() {
    this.wanted = true;
    if (this.busy) return;
    this.busy = true;
    try {
      while (this.wanted) {
        this.wanted = false;
        const batch = [...this.waiting];
        const answer = await this.post(batch)
          .then((response) => this.read(response))
          .catch(() => null);
        if (answer) {
          this.waiting = this.waiting.slice(batch.length);
          this.hear(
            answer,
            batch.map((each) => ({ ...each, refusal: answer.refusals?.[each.sent.number] ?? answer.refused })),
          );
        } else if (this.waiting.length) {
          this.wanted = true;
          await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
        }
      }
    } finally {
      this.busy = false;
    }
  }

  // When the page is closing there is no time to wait for one's turn.
  flush() {
    if (this.waiting.length) this.post(this.waiting, true);
  }

  read(response) {
    if (response.ok) return response.json();
    if (response.status === 404) return void this.askForToken(); // the server has restarted, or the session has lapsed
    return { refused: "That failed. The server's log says why." };
  }
}
