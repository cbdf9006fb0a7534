# Simulates three small tracks, and stores what R's packages compute from them in the folder "data".
# Run it from this folder: Rscript make_values.R
suppressMessages({
  library(adehabitatHR)
  library(adehabitatLT)
})

# Metres and seconds, under adehabitat's names.
params <- list(Tmax = 10800, Lmin = 30, hmin = 100, tau = 180, radius = 300, maxt = 7200, cell = 50,
               kernel_cell = 25, u = 200, fpt_radii = c(100, 300, 1000))
percents <- c(50, 95)

# A correlated walk that switches between short and long steps, and is drawn towards its home.
simulate <- function(id, home, count = 180) {
  xy <- matrix(home, count, 2, byrow = TRUE)
  heading <- 0
  travelling <- TRUE
  for (i in 2:count) {
    if (runif(1) < 0.2) travelling <- !travelling
    heading <- heading + rnorm(1, sd = if (travelling) 0.5 else 1.5)
    direction <- c(cos(heading), sin(heading)) + (home - xy[i - 1, ]) / 2000
    heading <- atan2(direction[2], direction[1])
    length <- rweibull(1, shape = 2, scale = if (travelling) 300 else 80)
    xy[i, ] <- xy[i - 1, ] + length * c(cos(heading), sin(heading))
  }
  time <- as.POSIXct("2020-06-01", tz = "UTC") + 1800 * (seq_len(count) - 1)
  fixes <- data.frame(id, time = format(time, "%Y-%m-%dT%H:%M:%SZ"), x = round(xy[, 1], 1), y = round(xy[, 2], 1),
                      act = round(runif(count, 0.3, 1), 2))
  fixes[-sample(2:(count - 1), 6), ]  # missed fixes
}

trajectory <- function(fixes) {
  time <- as.POSIXct(fixes$time, format = "%Y-%m-%dT%H:%M:%SZ", tz = "UTC")
  as.ltraj(fixes[c("x", "y")], time, fixes$id, infolocs = fixes["act"])
}

# Cell centres lie on multiples of the cell, as the workbench's do.
grid_around <- function(fixes, cell, margin) {
  low <- floor((c(min(fixes$x), min(fixes$y)) - margin) / cell)
  high <- ceiling((c(max(fixes$x), max(fixes$y)) + margin) / cell)
  as(SpatialGrid(GridTopology(low * cell, c(cell, cell), high - low + 1)), "SpatialPixels")
}

areas <- function(ud) as.numeric(kernel.area(ud, percents, unin = "m", unout = "m2"))

bridges <- function(fixes, D, type, activity = NULL) {
  BRB(trajectory(fixes), D = D, Tmax = params$Tmax, Lmin = params$Lmin, hmin = params$hmin, type = type,
      radius = params$radius, maxt = params$maxt, tau = params$tau, filtershort = FALSE, activity = activity,
      grid = grid_around(fixes, params$cell, 1000))
}

by_animal <- function(fixes) {
  path <- trajectory(fixes)
  points <- SpatialPoints(fixes[c("x", "y")])
  D <- BRB.D(path, Tmax = params$Tmax, Lmin = params$Lmin)[[1]]$D
  ranges <- lapply(c(ud = "UD", id = "ID", rd = "RD"), function(type) bridges(fixes, D, type))
  kernel <- kernelUD(points, h = "href", grid = grid_around(fixes, params$kernel_cell, 1500))
  weibull <- survival::survreg(survival::Surv(na.omit(path[[1]]$dist)) ~ 1, dist = "weibull",
                               control = survival::survreg.control(rel.tolerance = 1e-13))
  list(
    D = D,
    D_activity = BRB.D(path, Tmax = params$Tmax, Lmin = params$Lmin, activity = "act")[[1]]$D,
    mcp = sapply(c(percents, 100), function(percent) mcp(points, percent, unin = "m", unout = "m2")$area),
    href = kernel@h$h,
    kernel_areas = areas(kernel),
    bridge_areas = lapply(ranges, areas),
    contour_areas = sapply(percents, function(percent) getverticeshr(ranges$ud, percent, unin = "m", unout = "m2")$area),
    weibull = c(1 / weibull$scale, exp(unname(coef(weibull))), weibull$loglik[1])  # shape, scale, log-likelihood
  )
}

by_fix <- function(fixes) {
  path <- trajectory(fixes)
  passage <- round(as.data.frame(unclass(fpt(path, params$fpt_radii, units = "seconds")[[1]])), 3)
  names(passage) <- paste0("fpt_", params$fpt_radii)
  residence <- residenceTime(path, params$radius, params$maxt)[[1]][[2]]
  data.frame(step = round(path[[1]]$dist, 5), turn = round(path[[1]]$rel.angle, 8), residence = round(residence, 3), passage)
}

# redisltraj loses digits on large coordinates, so it gets a track that starts at (0, 0).
rediscretised <- function(fixes) {
  start <- fixes[1, ]
  shifted <- transform(fixes, x = x - start$x, y = y - start$y)
  points <- redisltraj(trajectory(shifted), params$u, nnew = 50)[[1]]
  data.frame(id = start$id, x = round(points$x + start$x, 3), y = round(points$y + start$y, 3))
}

# The density per km², with a line for each row of cells from the south.
in_activity_time <- function(fixes, D, kind) {
  ud <- bridges(fixes, D, toupper(kind), activity = "act")
  cells <- as.image.SpatialGridDataFrame(as(ud, "SpatialGridDataFrame"))
  file <- gzfile(file.path("data", paste0(kind, "_activity.csv.gz")), "w")
  write.table(round(t(cells$z) * 1e6, 5), file, sep = ",", row.names = FALSE, col.names = FALSE)
  close(file)
  list(areas = areas(ud), x0 = cells$x[1], y0 = cells$y[1])
}

save_table <- function(table, name) write.csv(table, file.path("data", name), row.names = FALSE, quote = FALSE, na = "")

dir.create("data", showWarnings = FALSE)
set.seed(1)
save_table(rbind(simulate("a", c(600000, 5730000)), simulate("b", c(600700, 5730300)), simulate("c", c(599500, 5731200))),
           "tracks.csv")
fixes <- read.csv("data/tracks.csv")
animals <- split(fixes, fixes$id)
save_table(do.call(rbind, lapply(animals, by_fix)), "by_fix.csv")
save_table(do.call(rbind, lapply(animals, rediscretised)), "rediscretised.csv")

results <- lapply(animals, by_animal)
kernels <- kernelUD(SpatialPointsDataFrame(fixes[c("x", "y")], data.frame(id = factor(fixes$id))), h = "href",
                    grid = grid_around(fixes, params$kernel_cell, 1500))
packages <- c("base", "adehabitatHR", "adehabitatLT", "sp", "survival")
values <- list(
  versions = sapply(packages, function(name) format(packageVersion(name)), simplify = FALSE),
  params = params,
  animals = results,
  activity = sapply(c("ud", "id", "rd"), function(kind) in_activity_time(animals$a, results$a$D_activity, kind),
                    simplify = FALSE),
  overlap = sapply(c("HR", "PHR", "VI", "BA", "UDOI", "HD"),
                   function(method) unname(kerneloverlaphr(kernels, method, percent = 95)), simplify = FALSE)
)
jsonlite::write_json(values, "data/values.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
