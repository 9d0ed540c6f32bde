// For code that lives among the page's scripts, which may later replace any global.

export const Map = window.Map;
export const Set = window.Set;
export const Element = window.Element;
export const apply = Reflect.apply;

// Call it while the module loads. Calls to `owner[name]` go to `around(original, self, args)`.
export function wrap(owner, name, around) {
  owner[name] = new Proxy(owner[name], { apply: around });
}
