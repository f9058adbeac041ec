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
