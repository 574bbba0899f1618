// Limits with a `probability`, which must hold that often while the inputs scatter.
const chancy = limited.filter(({ limit }) => limit.probability);

// The outlook at a setting that has strayed by these standard normal scores, one for each input that scatters.
function strayed(x, scores) {
  const { spreads, farthest, allowance } = aims.scatter, moved = [...x];
  spreads.forEach(({ input: k, relative, deviations }, i) => {
    const last = deviations.length - 1, place = last * clamp((scores[i] / farthest + 1) / 2, 0, 1), before = Math.min(Math.floor(place), last - 1);
    moved[k] += (deviations[before] + (place - before) * (deviations[before + 1] - deviations[before])) * (relative ? Math.abs(x[k]) : 1);
    if (inputs[k].count) moved[k] = Math.round(moved[k]);
  });
  // A little past the last run is no farther than between two runs.
  const inside = moved.map((value, k) => clamp(value, lows[k], highs[k]));
  const near = moved.map((value, k) => (Math.abs(value - inside[k]) <= allowance * (highs[k] - lows[k]) ? inside[k] : value));
  const outlook = outlookAt(moved);
  return { outlook, outside: near.some((value, k) => value !== moved[k]) ? locate(model.domain, near).extrapolating : outlook.extrapolating };
}

// The nth point of a Richtmyer sequence, made normal by Box and Muller's method. Every setting gets the same.
const rootsOfPrimes = [];
for (let n = 2; rootsOfPrimes.length < 2 * (aims.scatter?.spreads.length ?? 0); n++) {
  if (rootsOfPrimes.every((root) => n % Math.round(root * root))) rootsOfPrimes.push(Math.sqrt(n));
}
const scoresOfDraw = (n) => aims.scatter.spreads.map((_, i) =>
  Math.sqrt(-2 * Math.log((n * rootsOfPrimes[2 * i]) % 1)) * Math.cos(2 * Math.PI * n * rootsOfPrimes[2 * i + 1]));

// By limit, its verdict and how often it is predicted to hold. Drawing stops once more could not change a verdict.
function* sampledVerdicts(x) {
  const tallies = chancy.map(() => ({ surely: 0, predicted: 0, perhaps: 0 }));
  for (let n = 1; ; n++) {
    const { outlook, outside } = strayed(x, scoresOfDraw(n));
    chancy.forEach((quantity, i) => {
      const verdict = verdictOn(quantity, outlook, outside);
      tallies[i].surely += verdict === BROKEN;
      tallies[i].perhaps += verdict !== HOLDS;
      tallies[i].predicted += failureFor(quantity, outlook).isLikely || quantity.limit.sides.some((side) => outlook.centre[side] > 0);
    });
    const isSettled = ({ limit: { probability, provable, draws } }, i) => n >= draws ||
      [[tallies[i].surely, 1 - probability], [tallies[i].perhaps, provable]].every(([count, risk]) => (count - n * risk) ** 2 > 9 * n * risk);
    if (n % 1024 === 0 && chancy.every(isSettled)) {
      return new Map(chancy.map((quantity, i) => {
        const { surely, predicted, perhaps } = tallies[i], { probability, provable } = quantity.limit;
        const verdict = surely > n * (1 - probability) ? BROKEN : perhaps > n * provable ? UNCERTAIN : HOLDS;
        return [quantity, { verdict, breaks: predicted / n, perhaps: perhaps / n, draws: n }];
      }));
    }
    yield;
  }
}

// The same to first order, which is quick enough for a map: the limit is tried as far out as its probability
// asks, along each input and in the direction that is worst for it.
function estimatedVerdict(quantity, x) {
  const { score, sides } = quantity.limit, { spreads } = aims.scatter;
  const pairs = spreads.map((_, i) => [-score, score].map((by) => strayed(x, spreads.map((_, j) => (i === j) * by))));
  const worst = sides.map((side) => {
    const slopes = pairs.map(([down, up]) => up.outlook.centre[side] - down.outlook.centre[side]), size = Math.hypot(...slopes) || 1;
    return strayed(x, slopes.map((slope) => score * slope / size));
  });
  return Math.max(...[...pairs.flat(), ...worst].map(({ outlook, outside }) => verdictOn(quantity, outlook, outside)));
}
