// Draws each <workbench-figure> of notebook.py while it is on the page. Every figure runs this, and the first defines it.
(() => {
  if (customElements.get("workbench-figure")) return

  // Our own BokehJS, by version. Panel cannot load once window.Bokeh holds a copy that it did not put there.
  const copies = new Map()

  function unpacked(text) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0))
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text()
  }

  async function bokehFor(element) {
    const version = element.dataset.version
    if (!copies.has(version)) copies.set(version, {scope: {}, loading: new Map()})
    const {scope, loading} = copies.get(version)
    for (const name of element.dataset.libraries.split(" ")) {
      if (!loading.has(name)) {
        const source = unpacked(element.getAttribute(`data-${name}`))
        loading.set(name, source.then((code) => new Function(code).call(scope)))
      }
      await loading.get(name)
    }
    return scope.Bokeh
  }

  customElements.define("workbench-figure", class extends HTMLElement {
    connectedCallback() {
      this.style.cssText = "display: block; overflow-x: auto"
      // Bokeh cannot lay out a figure that is hidden, as one in a background tab is.
      this.watcher = new ResizeObserver(() => {
        if (this.offsetWidth > 0) {
          this.watcher.disconnect()
          this.drawing = this.draw()
        }
      })
      this.watcher.observe(this)
    }

    async draw() {
      const paper = document.createElement("div")
      paper.style.cssText = `width: ${this.dataset.width}; background: white; color: black`
      this.replaceChildren(paper)
      const Bokeh = await bokehFor(this)
      const views = await Bokeh.embed.embed_item(JSON.parse(await unpacked(this.dataset.figure)), paper)
      this.model = views.roots[0].model
      return {Bokeh, shown: this.model.document}
    }

    async disconnectedCallback() {
      this.watcher.disconnect()
      const drawing = this.drawing
      this.drawing = null
      if (drawing) {
        const {Bokeh, shown} = await drawing
        shown.clear()
        Bokeh.documents.splice(Bokeh.documents.indexOf(shown), 1)
      }
    }
  })
})()
