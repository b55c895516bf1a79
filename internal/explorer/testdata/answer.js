// Answers the questions of trace_test.go with the page's own modules.

import { json } from "node:stream/consumers";
import { gapsOnTheWay, unfollowed } from "../web/js/doubts.js";
import { Model } from "../web/js/model.js";
import { assetName, findAssets } from "../web/js/names.js";
import { Trace } from "../web/js/trace.js";

const { document, questions } = await json(process.stdin);
const model = new Model(document);

function answer({ root, depth, ...options }) {
  const trace = new Trace(findAssets(model, root)[0], { ...options, depth: depth || Infinity });
  const ids = (actions) => [...new Set(actions.map(({ asset }) => asset.fullName))].sort().join(" ");
  return [
    ...trace
      .links()
      .map((s) => `link ${assetName(s.from)} ${assetName(s.to)} ${s.kind} ${s.depth} [${ids(s.actions)}]`),
    ...Array.from(trace.assets(), ([asset, step]) => `asset ${assetName(asset)} ${step.depth}`),
    ...gapsOnTheWay(trace).map(
      ({ reason, action, detail }) => `gap ${reason} ${action?.asset.fullName ?? ""} ${detail}`,
    ),
    `unfollowed {${Object.values(unfollowed(trace)).join(" ")}}`,
  ];
}

console.log(JSON.stringify(questions.map(answer)));
