// Puts the tasks' own goals into a frame from wording.py. What stands in quotes is never changed.

const GERUNDS = {
  click: "clicking", close: "closing", enter: "entering", expand: "expanding", find: "finding",
  focus: "focusing", forward: "forwarding", hit: "hitting", navigate: "navigating", press: "pressing",
  reply: "replying", search: "searching", select: "selecting", solve: "solving", switch: "switching",
  type: "typing", use: "using",
};
const LEADING_VERB = new RegExp(`(?<=^|(?<!to find) and | then )(${Object.keys(GERUNDS).join("|")})\\b`, "g");

function outsideQuotes(text, change) {
  const quotes = [];
  const bare = text.replace(/"[^"]*"/g, (quote) => (quotes.push(quote), "\0"));
  return change(bare).replace(/\0/g, () => quotes.shift());
}

function asClause(goal) {
  return outsideQuotes(goal, (text) =>
    text
      .replace(/\.$/, "")
      .replace(/\. (Find|Press)\b/, (_, verb) => ` and ${verb.toLowerCase()}`)
      .replace(/^./, (letter) => letter.toLowerCase()));
}

function asGerund(clause) {
  const verbFirst = clause.replace(/^(for the user \S+), (.*)/, "$2 $1");
  return outsideQuotes(verbFirst, (text) => text.replace(LEADING_VERB, (verb) => GERUNDS[verb]));
}

function joinedGoal(frame, goals) {
  const capital = (text) => text[0].toUpperCase() + text.slice(1);
  const worded = (_, number, ing) => (ing ? asGerund(asClause(goals[number])) : asClause(goals[number]));
  const sentences = frame.split(/(?<=\.) /);
  return sentences.map((sentence) => capital(sentence.replace(/\{(\d+)(ing)?\}/g, worded))).join(" ");
}
