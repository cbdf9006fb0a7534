// Keeps a figure within the width of the nearest element of class "figures", by narrowing its frame and wrapping its
// title and legend. Text keeps its size. Bokeh runs this whenever the figure (cb_obj) has been laid out anew, with
// `full`, its size and text as it was drawn, and `is_map`, whether it must keep its shape.
const NARROWEST = 100, SLACK = 2, WORTH_WIDENING = 24 // pixels
const figure = cb_obj
const view = cb_context.index.find_one(figure)
if (!view) return

let box = view.el
while (box && !box.classList?.contains("figures")) box = box.parentNode ?? box.host
if (!box) return

function wrapped(text, font, width) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d")
  pen.font = font
  const lines = []
  for (const given of text.split("\n")) {
    let line = ""
    for (const word of given.split(" ")) {
      if (line && pen.measureText(`${line} ${word}`).width > width) {
        lines.push(line)
        line = word
      } else {
        line = line ? `${line} ${word}` : word
      }
    }
    lines.push(line)
  }
  return lines.join("\n")
}

function wrap_text(width) {
  const title = figure.title, right_margin = view.bbox.width - view.frame.bbox.right
  if (title?.text) {
    const font = `bold ${title.text_font_size} ${title.text_font}`
    title.setv({text: wrapped(full.title, font, width + right_margin)}, {sync: false})
  }
  for (const axis of figure.below.filter(model => full.labels[model.id])) {
    const font = `${axis.axis_label_text_font_size} ${axis.axis_label_text_font}`
    axis.setv({axis_label: wrapped(full.labels[axis.id], font, width + 10)}, {sync: false})
  }
}

function wrap_legends(width) {
  for (const model of figure.below.filter(model => model.type == "Legend")) {
    const legend = view.views.find_one(model)
    if ((legend.el.style.getPropertyValue("--legend-width") || `${full.width}px`) != `${width}px`) {
      legend.el.style.setProperty("--legend-width", `${width}px`)
      legend.update_position() // which is when Bokeh measures it
    }
  }
}

function fit() {
  if (!box.clientWidth || !view.el.isConnected) return
  const margins = view.bbox.width - view.frame.bbox.width
  const width = Math.round(Math.max(NARROWEST, Math.min(full.width, box.clientWidth - margins - SLACK)))
  // An axis's labels come and go with the frame's size, so to follow every pixel could go on for ever.
  const now = figure.frame_width
  if (width < now || width > now + WORTH_WIDENING || (width > now && width == full.width)) {
    wrap_legends(width)
    const height = is_map ? Math.round(full.height * width / full.width) : full.height
    figure.setv({frame_width: width, frame_height: height}, {sync: false})
  }
  wrap_legends(figure.frame_width) // Bokeh may have drawn them afresh
  wrap_text(figure.frame_width)
}

if (view.width_observer) {
  requestAnimationFrame(fit)
} else {
  view.width_observer = new ResizeObserver(() => requestAnimationFrame(fit))
  view.width_observer.observe(box)
}
