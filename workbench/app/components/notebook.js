// In a notebook, Panel sends every change that came from the kernel straight back to it. When the browser lags, the echo
// of a slider's old value passes for a drag, and pauses the run. So a view's own document sends only what the user did.
(function ignoreEchoes() {
  const manager = window.Bokeh?.Panel?.CommManager?.prototype
  if (!manager) return void setTimeout(ignoreEchoes, 50)
  if (manager.ignoresEchoes) return
  manager.ignoresEchoes = true

  const send = manager._document_changed
  manager._document_changed = function (event) {
    const isView = this.document.roots().some((root) => root.tags.includes("workbench-view"))
    if (event.sync !== false || !isView) send.call(this, event)
  }
})()
