// Calls between our world and the page's. The two share no objects, but an event reaches both at once.
// A page can forge what comes from its world, so that is a hint and never a proof.

const { CustomEvent, FocusEvent, performance: channel } = window; // unlike a window, it keeps its listeners after `document.open()`
const listen = channel.addEventListener.bind(channel);
const dispatch = channel.dispatchEvent.bind(channel);
const [here, there] = IN_MAIN_WORLD ? ["rci-main", "rci-own"] : ["rci-own", "rci-main"];
let parcel;

listen(here, (event) => (parcel = event.detail));

function post(detail) {
  if (detail !== undefined) dispatch(new CustomEvent(there, { detail }));
}

function take() {
  const data = parcel;
  parcel = undefined;
  return data;
}

// Calls what the other world gave to `answer` under this name. The data and the result are copied.
export function across(name, node = null, data = undefined) {
  post(data);
  dispatch(new FocusEvent(`${there} ${name}`, { relatedTarget: node }));
  return take();
}

export function answer(name, respond) {
  listen(`${here} ${name}`, (event) => {
    try {
      post(respond(event.relatedTarget, take()));
    } catch {
      // The page has broken something that this needs. The caller goes without, and the page sees no error.
    }
  });
}
