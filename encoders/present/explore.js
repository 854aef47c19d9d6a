// "What is it worth?" and "What if?". Users' text reaches the page only through textContent.
const data = JSON.parse(document.getElementById("explore-data").textContent);
const byId = (id) => document.getElementById(id);
const whole = (value) => (rounded(value, 0) + 0).toLocaleString("en-US");
const amount = (value) => (Math.abs(value) >= 99.95 ? whole(value) : String(Number(value.toPrecision(3))));
const percent = (share) => `${share && share < 0.02 ? rounded(100 * share, 1).toFixed(1) : whole(100 * share)}%`;

// A tie goes to the even digit, as in Python, so that the dashboard's figures are the same.
function rounded(value, digits) {
  const exact = value.toFixed(digits + 30);
  return Number(/[02468]\.?50{29}$/.test(exact) ? exact.slice(0, -30) : value.toFixed(digits));
}

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// The threshold that these costs set.
function breakEven(falseAlarm, miss) {
  const exact = Math.min(Math.max(falseAlarm / (falseAlarm + miss), 0.001), 0.99);
  return rounded(exact, exact < 0.1 ? 3 : 2);
}

function showWorth() {
  const { thresholds, acted, successes, of_negatives, rows_name, successes_name } = data.worth;
  const [earns, costs, rows] = ["earns", "costs", "rows"].map((id) => byId(id).valueAsNumber);
  const isSound = costs > 0 && earns > costs && rows > 0;
  byId("worth-chart").style.visibility = isSound ? "" : "hidden";
  if (!isSound) {
    byId("worth").textContent = "Type three numbers above zero. A success must earn more than an action costs.";
    byId("worth-remark").textContent = "";
    return;
  }
  const nets = acted.map((part, point) => earns * rounded(rows * successes[point], 0) - costs * rounded(rows * part, 0));
  const share = (point) => `the ${of_negatives ? "bottom" : "top"} ${percent(acted[point])}`;
  const at = thresholds.indexOf(of_negatives ? breakEven(earns - costs, costs) : breakEven(costs, earns - costs));
  const best = nets.indexOf(Math.max(...nets));
  const everyone = nets[acted.indexOf(1)];
  byId("worth").textContent =
    `Act on ${share(at)}: ${whole(rows * acted[at])} ${rows_name}, ` +
    `${whole(rows * successes[at])} ${successes_name}, ${amount(nets[at])} net.`;
  const missesThePeak = nets[best] - nets[at] > 0.1 * nets[best] && nets[best] > 0;
  byId("worth-remark").textContent =
    `Acting on all of them nets ${amount(everyone)}.` +
    (missesThePeak ? ` In hindsight ${share(best)} did better, at ${amount(nets[best])} net.` : "");

  const top = Math.max(nets[best], 1e-9);
  const bottom = Math.max(Math.min(...nets), -top / 2); // a deep loss at the far end would flatten the peak
  const x = (point) => 70 + 560 * acted[point];
  const y = (net) => 12 + (170 * (top - net)) / (top - bottom);
  const place = (id, attributes) => Object.entries(attributes).forEach((pair) => byId(id).setAttribute(...pair));
  place("worth-curve", { points: nets.map((net, point) => `${x(point)},${Math.min(y(net), 1e4)}`).join(" ") });
  place("worth-dot", { cx: x(at), cy: y(nets[at]) });
  place("worth-zero", { transform: `translate(0 ${y(0)})` });
  byId("worth-top").textContent = nets[best] > 0 ? amount(top) : "";
}

function predictions(scores) {
  const { scale, limits } = data.what_if;
  if (scores.length > 1) {
    const odds = scores.map((score) => Math.exp(score - Math.max(...scores)));
    return odds.map((each) => each / odds.reduce((sum, other) => sum + other));
  }
  if (scale === "log_odds") return [1 / (1 + Math.exp(-scores[0]))];
  return [Math.min(Math.max(scale === "amount" ? scores[0] : Math.exp(scores[0]), limits[0]), limits[1])];
}

const written = (value) =>
  value === null ? "empty" : value.toLocaleString("en-US", { maximumSignificantDigits: 12, useGrouping: "min2" });

function showWhatIf(chosen) {
  const { controls, terms, base, of_fixed, scale } = data.what_if;
  const parts = terms.map((term) => ({
    name: term.controls.map((at) => `${controls[at].column} is ${written(controls[at].choices[chosen[at]])}`).join(" and "),
    points: term.points[term.controls.reduce((cell, at) => cell * controls[at].choices.length + chosen[at], 0)],
  }));
  const all = [...parts, { points: of_fixed }];
  const predicted = predictions(base.map((score, output) => all.reduce((sum, part) => sum + part.points[output], score)));
  const output = predicted.indexOf(Math.max(...predicted));
  const shown = (value) => (scale === "log_odds" ? `${(100 * value).toFixed(1)}%` : amount(value));
  byId("prediction").textContent = shown(predicted[output]);
  byId("prediction").dataset.exact = JSON.stringify(predicted);
  byId("predicted").textContent = data.quantities[output];

  // With several classes, a move is the change in the average row's log odds of this class against the others.
  const logOdds = (scores) => -Math.log(1 / predictions(scores)[output] - 1);
  const move = ({ points }) =>
    base.length > 1 ? logOdds(base.map((score, each) => score + points[each])) - logOdds(base) : points[0];
  const longest = Math.max(...terms.flatMap((term) => term.points.map((points) => Math.abs(move({ points })))), 1e-12);
  byId("reasons").replaceChildren();
  for (const part of parts.sort((a, b) => Math.abs(move(b)) - Math.abs(move(a))).slice(0, 5)) {
    const size = move(part);
    const sizes = { amount: amount(Math.abs(size)), log_amount: `${Math.abs(100 * Math.expm1(size)).toFixed(1)}%` };
    const row = element("li", byId("reasons"), { className: size > 0 ? "raises" : "lowers" });
    element("span", row, { textContent: part.name });
    element("i", element("span", row, { className: "bar" })).style.width = `${(50 * Math.abs(size)) / Math.max(longest / 3, Math.abs(move(parts[0])))}%`;
    element("span", row, { className: scale in sizes ? "by" : "", textContent: `${size > 0 ? "raises" : "lowers"} ${scale in sizes ? `by ${sizes[scale]}` : "it"}` });
  }
}

function setUpWhatIf() {
  const chosen = data.what_if.controls.map((control) => control.typical);
  data.what_if.controls.forEach(({ column, choices, typical }, at) => {
    const label = element("label", byId("controls"));
    element("span", label, { textContent: column });
    const isNumber = typeof choices[0] === "number";
    const input = element(isNumber ? "input" : "select", label, isNumber ? { type: "range", max: choices.length - 1 } : {});
    const output = isNumber && element("output", label, { textContent: written(choices[typical]) });
    if (!isNumber) choices.forEach((level, value) => element("option", input, { textContent: written(level), value }));
    input.value = typical;
    input.addEventListener("input", () => {
      chosen[at] = Number(input.value);
      if (output) input.ariaValueText = output.textContent = written(choices[chosen[at]]);
      showWhatIf(chosen);
    });
  });
  showWhatIf(chosen);
}

if (data.worth) {
  for (const id of ["earns", "costs", "rows"]) byId(id).addEventListener("input", showWorth);
  showWorth();
}
if (data.what_if) setUpWhatIf();
