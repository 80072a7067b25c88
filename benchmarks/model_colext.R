# Times unmarked's dynamic model on the blackpoll table (site, season, visit, y, elev, day, tod).
# Prints the log-likelihood and the median seconds of five fits.
suppressMessages(library(unmarked))
visits <- read.csv(commandArgs(TRUE)[1])
sites <- sort(unique(visits$site))
seasons <- seq(min(visits$season), max(visits$season))
grid <- expand.grid(visit = seq_len(max(visits$visit)), season = seasons, site = sites)
key <- function(table) paste(table$site, table$season, table$visit)
padded <- visits[match(key(grid), key(visits)), ]
frame <- unmarkedMultFrame(
  y = matrix(padded$y, nrow = length(sites), byrow = TRUE),
  siteCovs = data.frame(elev = visits$elev[match(sites, visits$site)]),
  obsCovs = data.frame(day = padded$day, tod = padded$tod),
  numPrimary = length(seasons)
)
fit <- function() suppressWarnings(colext(~elev, ~elev, ~elev, ~day + tod, frame))
seconds <- median(replicate(5, system.time(model <<- fit())[["elapsed"]]))
cat(sprintf("loglik %.4f\nseconds %.3f\n", -model@negLogLike, seconds))
