// The functions that Python may call, through `__rci(name, args)`.

const calls = {};

export const offer = (functions) => Object.assign(calls, functions);

// What Python is told as a failed step. `gone` and `layer` say more.
export class Refusal extends Error {
  gone;
  layer;
}

Object.defineProperty(window, "__rci", {
  async value(name, args) {
    try {
      return { value: await calls[name](...args) };
    } catch (error) {
      if (error instanceof Refusal) return { refusal: error.message, layer: error.layer, gone: error.gone };
      throw error;
    }
  },
});
