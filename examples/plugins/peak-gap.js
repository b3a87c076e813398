// How far is the prediction's highest cell from the solution's peak? Test it with --limit peak-gap=X.
// It needs the peak's bracket on the card, so also give --measure max, or a limit on peak or max.

/** @type {import("@rb/validate").Plugin} */
export default {
  name: "predicted peak",
  limits: ["peak-gap"],

  // Runs for each query, on any thread. What it returns is stored on the query.
  measure({ problem, prediction }) {
    let highest = -Infinity;
    prediction.data.forEach((value, cell) => {
      if (!problem.active || problem.active.data[cell]) highest = Math.max(highest, value);
    });
    return { predictedPeak: highest };
  },

  // Runs once, on the finished queries. An end that is not finite is null.
  check({ queries, limits }) {
    const limit = limits["peak-gap"];
    const gaps = queries.map(({ peak, predictedPeak: { upper: predicted } }) => {
      const [below, above] = [predicted - (peak?.lower ?? -Infinity), (peak?.upper ?? Infinity) - predicted];
      return { least: Math.max(0, -below, -above), most: Math.max(below, above) };
    });
    const worst = gaps.reduce((most, gap) => Math.max(most, gap.most), 0);

    let status = worst <= limit ? "supports" : "inconclusive";
    if (gaps.some((gap) => gap.least > limit)) status = "contradicts";
    return {
      name: "predicted peak",
      basis: "guaranteed",
      status: limit === undefined ? "not_run" : status,
      critical: limit !== undefined,
      summary: `Each predicted peak is within about ${worst.toPrecision(3)} of the solution's.`,
    };
  },
};
