// Runs among a live page's own scripts. The system's file pickers cannot be driven, so a save picker
// becomes a download, and an open picker becomes the chooser of an ordinary file field.

(() => {
  const scope = /** @type {any} */ (globalThis);
  if (!scope.showSaveFilePicker) return;
  const { Blob, File, URL, Uint8Array, WritableStream, Object, Promise } = scope;
  const granted = () => Promise.resolve("granted");
  const endings = (options) => (options?.types ?? []).flatMap((type) => Object.values(type.accept ?? {}).flat());

  function handleOf(file) {
    const handle = {
      kind: "file",
      name: file.name,
      queryPermission: granted,
      requestPermission: granted,
      isSameEntry: (other) => Promise.resolve(other === handle),
      getFile: () => Promise.resolve(file),
      createWritable: (options) =>
        Promise.resolve(writable(options?.keepExistingData ? file : new Blob(), (content) => {
          file = new File([content], file.name);
          Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name }).click();
        })),
    };
    return handle;
  }

  function writable(content, save) {
    let position = 0;
    const cut = (size) => new Blob([content.slice(0, size), new Uint8Array(Math.max(0, size - content.size))]);
    const stream = new WritableStream({
      write(chunk) {
        const order = chunk.type && !(chunk instanceof Blob) ? chunk : { type: "write", data: chunk };
        position = order.position ?? position;
        if (order.type === "truncate") [content, position] = [cut(order.size), Math.min(position, order.size)];
        if (order.type !== "write") return;
        const data = new Blob([order.data]);
        content = new Blob([cut(position), data, content.slice((position += data.size))]);
      },
      close: () => save(content),
    });
    function write(chunk) {
      const writer = stream.getWriter();
      const written = writer.write(chunk);
      writer.releaseLock();
      return written;
    }
    return Object.assign(stream, {
      write,
      seek: (position) => write({ type: "seek", position }),
      truncate: (size) => write({ type: "truncate", size }),
    });
  }

  scope.showSaveFilePicker = (options) =>
    Promise.resolve(handleOf(new File([], options?.suggestedName || `download${endings(options)[0] ?? ""}`)));

  scope.showOpenFilePicker = (options) =>
    new Promise((chosen) => {
      const accept = options?.excludeAcceptAllOption ? endings(options).join() : "";
      const field = Object.assign(document.createElement("input"), { type: "file", accept });
      field.onchange = () => chosen([...field.files].map(handleOf));
      field.click();
    });
})();
