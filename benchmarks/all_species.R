# Fits unmarked's plain occupancy model once per species and year, and times the fits alone.
# Usage: Rscript all_species.R visits.csv sightings.csv
# visits.csv: site, year, visit. sightings.csv: species, row (of visits.csv).
# Years in which a species was not seen are skipped. Prints the number of fits, and
# their seconds on unmarked's faster engine.
suppressMessages(library(unmarked))
args <- commandArgs(TRUE)
visits <- read.csv(args[1])
sightings <- read.csv(args[2])

fit_all <- function(engine, sightings) {
  fits <- 0
  for (rows in split(seq_len(nrow(visits)), visits$year)) {
    slots <- cbind(match(visits$site[rows], unique(visits$site[rows])), visits$visit[rows])
    y <- matrix(NA_real_, max(slots[, 1]), max(slots[, 2]))
    for (seen_on in split(sightings$row, sightings$species)) {
      y[slots] <- rows %in% seen_on
      if (!any(y[slots] == 1)) next
      try(suppressWarnings(occu(~1 ~ 1, unmarkedFrameOccu(y), engine = engine)), silent = TRUE)
      fits <- fits + 1
    }
  }
  fits
}

seconds <- sapply(c("C", "TMB"), function(engine) {
  fit_all(engine, head(sightings, 1))
  system.time(fits <<- fit_all(engine, sightings))[["elapsed"]]
})
cat(sprintf("fits %d\nseconds %.3f\n", fits, min(seconds)))
