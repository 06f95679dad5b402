import assert from "node:assert/strict";
import { test } from "node:test";
import { findNumber, findStates } from "../../apps/canvas/matching.js";

const node = (name, states, { label = "", phrases = states.map(() => "") } = {}) => ({ name, label, states, phrases });
const NODES = [
  node("jaundice", ["present", "absent"]),
  node("itching", ["present", "absent"]),
  node("WontStart", ["yes", "no"], { phrases: ["the engine is dead", ""] }),
  node("BP", ["low", "lowish", "high"], { label: "Blood pressure" }),
];

function meant(typed, nodes = NODES) {
  const found = findStates(nodes, typed).meant;
  return found && `${found.node.name}=${found.state}`;
}

const listed = (typed) => findStates(NODES, typed).matches.map(({ node, states }) => [node.name, ...states]);

for (const [typed, expected] of [
  ["jaundice = present", "jaundice=present"],
  ["JAUN pres", "jaundice=present"],
  ["blood pressure hi", "BP=high"],
  ["bp low", "BP=low"],
  ["high", "BP=high"],
  ["engine is dead", "WontStart=yes"],
]) {
  test(`"${typed}" surely means ${expected}`, () => assert.equal(meant(typed), expected));
}

for (const [typed, why, expected] of [
  ["start no", "the node is not named from its beginning", [["WontStart", "no"]]],
  ["bp lo", "two states begin so", [["BP", "low", "lowish"]]],
  ["dead", "it is only part of a phrase", [["WontStart", "yes"]]],
  ["itch", "it names no state", [["itching", "present", "absent"]]],
]) {
  test(`"${typed}" has to be picked, since ${why}`, () => {
    assert.equal(meant(typed), null);
    assert.deepEqual(listed(typed), expected);
  });
}

test("a state that two nodes share is listed for both, and entered for neither", () => {
  assert.equal(meant("absent"), null);
  assert.deepEqual(listed("absent"), [
    ["jaundice", "absent"],
    ["itching", "absent"],
  ]);
});

test("blank or unknown words match nothing", () => {
  for (const typed of ["", " = ", "the", "fever"])
    assert.deepEqual(findStates(NODES, typed), { matches: [], meant: null });
});

test("a number goes to the quantity that is named in full", () => {
  const names = ["Flow", "Flow 2"].map((name) => [name, "", "quantity"]);
  assert.deepEqual(findNumber(names, "flow = 16"), { node: "Flow", value: "16" });
  assert.deepEqual(findNumber(names, "Flow 2 >= 3"), { node: "Flow 2", value: ">= 3" });
  assert.equal(findNumber(names, "flow16"), undefined);
  assert.equal(findNumber(names, "Flow 2"), undefined);
});

test("typed words are taken for a state only where they can mean no other", () => {
  const nodes = [
    node("sex", ["female", "male"]),
    node("pressure_ruq", ["present", "absent"]),
    node("ama", ["present", "absent"]),
    node("amylase", ["a1400", "a1400_500"]),
  ];
  for (const [typed, expected] of [
    ["male", "sex=male"],
    ["SEX = fem", "sex=female"],
    ["pressure_ruq pres", "pressure_ruq=present"],
    ["amy a1400", "amylase=a1400"],
    ["amy a14", null],
    ["present", null],
    ["ama", null],
    ["a abs", "ama=absent"],
    ["ruq pres", null],
  ]) {
    assert.equal(meant(typed, nodes), expected, typed);
  }
});
