export const USUAL_WAIT = 5000;

/** Runs a task now and then after each wait, until the signal. A tab that nobody sees asks for nothing. */
export function poll(task, wait, signal) {
  let timer;
  const run = async () => {
    clearTimeout(timer);
    if (signal?.aborted) return;
    await task();
    clearTimeout(timer);
    timer = setTimeout(runIfSeen, wait);
  };
  const runIfSeen = () => document.hidden || run();
  document.addEventListener('visibilitychange', runIfSeen, { signal });
  run();
}

const TYPING_PAUSE = 250;

/** Gives a function that runs the task once the calls have paused. The task can ask whether it is still the latest. */
export function afterTyping(task) {
  let timer;
  return () => {
    clearTimeout(timer);
    const own = setTimeout(() => task(() => own === timer), TYPING_PAUSE);
    timer = own;
  };
}
