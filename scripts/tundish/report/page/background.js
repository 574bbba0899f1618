// Long work is a generator, which runs a few milliseconds at a time so that the page keeps answering.
const jobs = new Map();
let jobTimer = 0;

function work(milliseconds) {
  const until = performance.now() + milliseconds;
  for (const [name, job] of jobs) {
    while (jobs.get(name) === job && performance.now() < until) if (job.next().done) jobs.delete(name);
  }
  clearTimeout(jobTimer);
  if (jobs.size) jobTimer = setTimeout(work, 0, 20);
}

// It takes the place of any other of this name.
function inBackground(name, job) {
  jobs.set(name, job);
  work(0);
}
addEventListener("beforeprint", () => work(10_000));
