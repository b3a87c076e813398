// How far is the prediction's highest cell from the solution's peak? Test it with --limit peak-gap=X.
// The peak's bracket is tight with --measure max, or with a limit on peak or max.

/** @type {import("@rb/validate").Plugin} */
export default {
  name: "predicted peak",
  limits: ["peak-gap"],

  // Runs for each query, on any thread. What it returns is stored on the query.
  measure({ problem: { active, fixed }, prediction, brackets: { peak } }) {
    // A negative number marks an inactive cell too, unless that cell is fixed.
    const isActive = (cell) => !active || active.data[cell] > 0 || (active.data[cell] < 0 && fixed?.where.data[cell]);
    const highest = prediction.data.reduce((most, u, cell) => (isActive(cell) ? Math.max(most, u) : most), -Infinity);
    const [above, below] = [highest - peak.lower, peak.upper - highest];
    return { peakGap: { lower: Math.max(0, -above, -below), upper: Math.max(above, below) } };
  },

  // Runs once, on the card.
  check: (card, { limitCheck }) =>
    limitCheck(card, { name: "predicted peak", quantity: "peakGap", limit: card.limits["peak-gap"] }),
};
