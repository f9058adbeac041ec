// The page asks `source`, which served.js or exported.js defines. Its async functions are the kinds of question:
//   reply({moves, opponent, seed})  gives {cell}
//   values({moves})                 gives {cells, best, suggested, summary}
//   review({moves})                 gives {moves, decisive, summary}. An export has none, and only replays its losses.

// One kind of question to the source. Asking another, or null, cancels the one that is not yet answered.
class Question {
  error = null;
  #key = null;
  #answers = new Map();
  #cancel = null;

  constructor(kind, onEnd) {
    Object.assign(this, {kind, onEnd});
  }

  get answer() { return this.#answers.get(this.#key); }
  get isWaiting() { return this.#key !== null && !this.answer && !this.error; }

  ask(question) {
    const key = question ? JSON.stringify(question) : null;
    if (key === this.#key) return;
    this.#cancel?.abort();
    this.#key = key;
    this.error = null;
    if (this.isWaiting) this.#wait(question, (this.#cancel = new AbortController()).signal);
  }

  async #wait(question, signal) {
    const {answer, error} = await source[this.kind](question, signal).then(answer => ({answer}), error => ({error}));
    if (signal.aborted) return;
    if (error) this.error = error.message;
    else this.#answers.set(this.#key, answer);
    this.onEnd();
  }

  forget() {
    this.#answers.delete(this.#key);
    this.ask(null);
  }
}
