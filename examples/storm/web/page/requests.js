// Asks the server for runs, one at a time, so that an old answer can never follow a newer one.

// A dragged dial changes faster than runs finish. If each change aborted the run before it, the
// picture would stand still until the drag ended, so a run gets this long to finish first.
const GRACE_MS = 80;

const NO_SERVER = { error: "The simulator did not answer. Is “storm serve” still running?" };

/** Returns a function that requests a URL in place of any that was requested before. */
export function newestOnly({ onAnswer, onBusy }) {
  let running = null;
  let nextUrl = null;

  async function runAll() {
    onBusy(true);
    while (nextUrl !== null) {
      const url = nextUrl;
      nextUrl = null;
      running = { controller: new AbortController(), started: performance.now() };
      const { signal } = running.controller;
      const answer = await fetch(url, { signal })
        .then((response) => response.json())
        .catch(() => NO_SERVER);
      running = null;
      if (!signal.aborted) onAnswer(answer);
    }
    onBusy(false);
  }

  return (url) => {
    nextUrl = url;
    if (running === null) {
      runAll();
    } else {
      // Aborting closes the connection, which is what stops the run on the server.
      const { controller, started } = running;
      setTimeout(() => controller.abort(), started + GRACE_MS - performance.now());
    }
  };
}
