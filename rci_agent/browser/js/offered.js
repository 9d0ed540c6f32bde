import { offer } from "./calls.js";
import { choose, conceal, focusOn, focusedId, selectText, setValue, stateOf } from "./editing.js";
import { paintedParts } from "./painted.js";

offer({ setValue, choose, selectText, stateOf, focusedId, conceal, focusOn, paintedParts });
