// For the type checker only.

// `page/marks.py` says what each mark means.
type Mark =
  | "t" | "n" | "role" | "type" | "frame" | "act" | "ref" | "link" | "href" | "editable" | "scroll" | "label"
  | "labelSeen" | "spoken" | "name" | "caption" | "placeholder" | "field" | "id" | "picture" | "classes" | "value"
  | "filled" | "min" | "max" | "accept" | "multiple" | "checked" | "mixed" | "selected" | "expanded" | "disabled"
  | "readonly" | "invalid" | "focused" | "popup" | "covered" | "block" | "gap" | "line" | "floating" | "exact" | "format"
  | "dimmed" | "reveals" | "generated" | "number" | "level" | "row" | "header" | "cell" | "passed" | "box" | "paint" | "ink" | "outlined"
  | "shape" | "points" | "center" | "r" | "size" | "hollow" | "start" | "cut" | "partial" | "fresh";
type Marks = Partial<Record<Mark, string | number | boolean>>;

interface Window {
  jQuery?: any;
}

// What `__init__.py` defines.
declare const IN_MAIN_WORLD: boolean;

// What `chrome/worlds.py` defines in our world.
declare function __rciTell(message: string): void;

// What a MiniWoB page defines.
declare const core: any;
declare const WOB_TASK_READY: boolean;
interface Math {
  seedrandom(seed: number): void;
}
