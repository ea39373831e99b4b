// The anywidget module. Python prepends scene.js, which defines `lsqScenes`.

/**
 * @typedef {{id: string, response: SceneResponse}} WidgetMessage
 * @typedef {object} WidgetModel
 * @property {(name: "html" | "channel") => string} get
 * @property {(content: object) => void} send
 * @property {(name: string, listener: (message: WidgetMessage) => void) => void} on
 * @typedef {{getModel(reference: string): Promise<WidgetModel>}} WidgetHost
 */

/** @param {{model: WidgetModel, el: HTMLElement, host: WidgetHost}} context */
async function render({ model, el, host }) {
  const channel = await host.getModel(model.get("channel"));
  el.innerHTML = model.get("html");
  el.dataset.lmSuppressShortcuts = "true"; // JupyterLab leaves keystrokes in here alone
  /** @type {Map<string, (response: SceneResponse) => void>} */
  const resolvers = new Map();
  channel.on("msg:custom", ({ id, response }) => {
    resolvers.get(id)?.(response);
    resolvers.delete(id);
  });
  lsqScenes.backends.set(el.firstElementChild ?? el, {
    connect: async () => {},
    request: (_scene, state, events) =>
      new Promise((resolve) => {
        const id = String(Math.random()); // every view of the model receives every response
        resolvers.set(id, resolve);
        channel.send({ id, state, events });
      }),
  });
}

export default { render };
