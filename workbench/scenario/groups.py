"""Every parameter of the model, declared once.

Sources: `stated` in Morales et al. (2005), `inferred` from it, `calibrated` to its results, `synthetic` for the
generated foothills, and `yours` for what describes a user's own data.
"""

from workbench.scenario.declare import (
    CALIBRATED,
    INFERRED,
    STATED,
    SYNTHETIC,
    YOURS,
    Group,
    choice,
    coordinates,
    count,
    file,
    per_class,
    quantity,
    text,
)
from workbench.utils.errors import MAX_SEED

MAX_CELLS = 25_000_000
MAX_ELK = 10_000
MAX_LIVES = 10_000_000  # elk × generations: a run keeps a parent for each
MAX_SIDE = 100_000


class Evolution(Group):
    """The genetic algorithm."""

    elk = count(100, "elk", (1, MAX_ELK), STATED, "Size of the population")
    generations = count(1000, "generations", (1, 100_000), STATED, "Length of the run")
    mutation_rate = quantity(0.02, "per gene", (0, 1), STATED, "Chance that a gene mutates when it is copied")
    mutation_sd = quantity(1, "", (0, 10), STATED, "Standard deviation of a mutation")
    weight_limit = quantity(5, "", (0.01, 100), STATED, "Weights start, and are wrapped, within plus or minus this")
    delta_limit = quantity(10, "h", (0.01, 24), STATED, "The gene δ of eq. 1 starts, and is wrapped, from 0 to this")


class Landscape(Group):
    """The maps. A layer with no file is generated."""

    kind = choice(["patchy", "homogeneous", "foothills"], STATED, "How forage and terrain are generated")
    rows = count(880, "cells", (3, MAX_SIDE), STATED, "Height of the map, when no raster sets it")
    columns = count(880, "cells", (3, MAX_SIDE), STATED, "Width of the map, when no raster sets it")
    cell_size = quantity(28.5, "m", (1, 10_000), STATED, "Side of a cell; rasters are resampled to it")
    edge = choice(["lost", "barrier"], CALIBRATED, "Whether an elk can step off the map, and be lost")
    seed = count(1, "", (0, MAX_SEED), INFERRED, "Seed of the generated map, which replicate runs share")
    peak_forage = quantity(100, "g/m²", (0, 10_000), CALIBRATED, "Forage everywhere, at a patch's peak, or in meadows")
    patches = count(30, "patches", (0, 10_000), STATED, "Gaussian patches of forage on the patchy map")
    patch_sd = quantity(30, "cells", (0.1, MAX_SIDE), STATED, "Standard deviation of a patch")
    territories = count(3, "territories", (0, 10_000), STATED, "Gaussian wolf territories on the generated risk map")
    territory_sd = quantity(125, "cells", (0.1, MAX_SIDE), STATED, "Standard deviation of a territory")
    peak_risk = quantity(1, "", (0, 1000), INFERRED, "Highest value of the generated risk map")
    relief = quantity(1300, "m", (0, 5000), SYNTHETIC, "Foothills: height of the highest ridge over the lowest valley")
    hill_size = quantity(14, "cells", (1, 1000), SYNTHETIC, "Foothills: scale of the ridges")
    meadow_size = quantity(2, "cells", (0.5, 1000), SYNTHETIC, "Foothills: scale of the meadows")
    meadow_share = quantity(0.4, "share", (0, 1), SYNTHETIC, "Foothills: land in meadow, mostly on low ground")
    forest_forage = quantity(13, "g/m²", (0, 10_000), SYNTHETIC, "Foothills: forage between the meadows")
    forage = file("Raster of peak forage, in g/m² unless it declares another unit")
    elevation = file("Raster of elevation, in metres unless it declares another unit")
    risk = file("Raster of predation risk, which is never rescaled")
    forage_band = count(None, "", (1, 65_535), YOURS, "Band to read, when the forage raster has several")
    elevation_band = count(None, "", (1, 65_535), YOURS, "Band to read, when the elevation raster has several")
    risk_band = count(None, "", (1, 65_535), YOURS, "Band to read, when the risk raster has several")
    forage_factor = quantity(1, "", (0, 1e6), YOURS, "Multiplies the forage raster: 0.1 for undeclared kg/ha")
    elevation_factor = quantity(1, "", (0, 1e6), YOURS, "Multiplies the elevation raster: 0.3048 for undeclared feet")
    risk_factor = quantity(1, "", (0, 1e6), YOURS, "Multiplies the risk raster: 0.01 for percentages")
    crs = text("CRS of any raster that names none, such as EPSG:26911")


class Release(Group):
    """Where elk start: the central square, unless points, a polygon or a file is given."""

    square = quantity(9 / 25.08, "share", (0, 1), STATED, "Side of the central square over the map's shorter side")
    points = coordinates("Release points, among which the elk are shared evenly")
    polygon = coordinates("Corners of a release area")
    file = file("Release points or polygons in a GeoPackage, shapefile or GeoJSON")
    crs = text("CRS of the points or polygon, such as EPSG:4326 for [longitude, latitude]; the map's if unset")


class Season(Group):
    """The calendar and the clock."""

    days = count(150, "days", (1, 366), STATED, "Length of a generation")
    year = count(2001, "", (1900, 2200), INFERRED, "Year of the tracks' dates")
    first_day = count(121, "day of year", (1, 366), INFERRED, "Day of release")
    hemisphere = choice(["map", "north", "south"], YOURS, "Whose summer it is; a map with no CRS counts as north")
    solar_start_hour = quantity(7, "h", (0, 24), INFERRED, "When each day's activity starts, in local solar time")
    start_hour = quantity(None, "h UTC", (0, 24), YOURS, "A start of activity in UTC, in place of the solar one")
    active_hours = quantity(13, "h", (0.1, 24), STATED, "Daily activity, after which an elk rests")


class Grass(Group):
    """Three classes of grass, from young to mature (eq. 2)."""

    usable_share = quantity(0.1, "share", (0, 1), CALIBRATED, "Qmax over the forage map's value")
    maturing = quantity(0.5, "per day", (0, 1), CALIBRATED, "Share of a class that grows into the next, d")
    regrowth = quantity(0.25, "per day", (0, 1), CALIBRATED, "Fastest growth of young grass over Qmax, μ0/Qmax")
    head_start = count(10, "days", (0, 366), STATED, "Growth from bare ground before the release")
    first_growing_day = count(
        None, "day of year", (1, 366), YOURS, "Start of the growing season; 1 April if unset, or 1 October in the south"
    )
    last_growing_day = count(
        None, "day of year", (1, 366), YOURS, "End of the growing season; 31 October if unset, or 30 April in the south"
    )
    plant_size = per_class((0.5, 3.5, 5.9), "g", (0.01, 100), STATED, "Mass of one plant, P")
    digestibility = per_class((72.0, 52.0, 32.0), "%", (1, 100), STATED, "Share that can be digested")
    fibre = per_class((35.0, 55.0, 75.0), "%", (0, 100), STATED, "Neutral detergent fibre, NDF")
    gross_energy = quantity(18.5, "kJ/g", (1, 40), STATED, "Energy in grass")
    metabolisable = quantity(0.82, "share", (0.01, 1), STATED, "Digested energy that the body can use")


class Feeding(Group):
    """Bouts (eq. 1), the functional response (Appendix 1) and the gut (eq. 3)."""

    min_bout = quantity(0.5, "h", (0.01, 24), STATED, "Shortest foraging bout, tmin")
    max_bout = quantity(5, "h", (0.01, 24), CALIBRATED, "Cap on a bout: 5 follows the paper's text, and 24 its eq. 1")
    search_speed = quantity(60, "m/min", (0.1, 1000), STATED, "Speed between plants, Vmax")
    chewing_rate = quantity(47.41, "g/min", (0.1, 1000), STATED, "Fastest chewing, Rmax")
    cropping_time = quantity(0.015, "min", (0, 10), STATED, "Time to crop one plant, h")
    intake_base = quantity(2.5, "kg", (0, 100), STATED, "Eq. 3: constant term of daily voluntary intake")
    intake_per_fibre = quantity(0.049, "kg per % NDF", (0, 1), STATED, "Eq. 3: intake lost to fibre")
    intake_per_mass = quantity(0.061, "kg", (0, 1), STATED, "Eq. 3: coefficient of body mass")
    intake_exponent = quantity(0.9, "", (0, 1.5), STATED, "Eq. 3: exponent of body mass")
    empty_gut_fibre = quantity(55, "%", (0, 100), INFERRED, "The NDF that an empty gut counts as")
    gut_limit = choice(["as_eaten", "before_bout"], STATED, "Whether eq. 3 follows a meal's fibre as it is eaten")
    min_meal = quantity(0.5, "g", (0, 1000), INFERRED, "A meal of no more than this, one bite, is not taken")


class Body(Group):
    """Appetite and growth (eqs. 4 and 5), and the energy balance (eq. 6)."""

    start_lean = quantity(200, "kg", (1, 2000), STATED, "Lean mass at release")
    start_fat = quantity(20, "kg", (0.01, 1000), STATED, "Fat at release")
    max_mass = quantity(311, "kg", (1, 3000), INFERRED, "Mass at which growth stops, Wmax")
    growth_form = choice(["printed", "tapering"], CALIBRATED, "Eq. 4 as printed, or as CYCL × (1.4 − 0.0045 W)")
    growth_base = quantity(1.4, "kg/day", (0, 20), STATED, "Eq. 4: constant of potential growth")
    growth_per_mass = quantity(0.0045, "per day", (0, 0.1), STATED, "Eq. 4: coefficient of body mass")
    appetite_mean = quantity(0.6, "", (0, 1), STATED, "Eq. 4: mean of the appetite cycle, CYCL")
    appetite_swing = quantity(0.4, "", (0, 1), STATED, "Eq. 4: amplitude of the appetite cycle")
    appetite_frequency = quantity(6.186, "radians/year", (0, 20), STATED, "Eq. 4: frequency of the appetite cycle")
    appetite_peak = quantity(182, "day of year", (1, 366), STATED, "Eq. 4: day of the greatest appetite, in the north")
    maintenance = quantity(445, "kJ/day", (0, 5000), STATED, "Coefficient of the daily maintenance cost")
    maintenance_exponent = quantity(0.75, "", (0, 1.5), STATED, "Exponent of body mass in maintenance")
    locomotion = quantity(12.43, "kJ/km", (0, 1000), STATED, "Coefficient of the cost of walking")
    locomotion_exponent = quantity(0.66, "", (0, 1.5), STATED, "Exponent of body mass in walking")
    uphill_cost = quantity(20.15, "kJ/kg per vertical km", (0, 1000), INFERRED, "Extra cost of climbing")
    downhill_saving = quantity(1.2, "kJ/kg per vertical km", (0, 1000), INFERRED, "Saving on descent")
    exploring_speed = quantity(4, "km/h", (0.1, 20), STATED, "Speed of an exploring elk")
    fat_share = quantity(0.8, "share", (0.01, 1), STATED, "Energy gained or lost as fat; the rest is protein")
    fat_energy = quantity(38_120, "kJ/kg", (1000, 100_000), STATED, "Energy in fat")
    protein_energy = quantity(22_640, "kJ/kg", (1000, 100_000), STATED, "Energy in protein")


class Predation(Group):
    """Survival is exp(−hazard × Σ risk × active hours)."""

    hazard = quantity(2e-4, "per h", (0, 1), CALIBRATED, "Rate of being killed where the risk is 1")


class Networks(Group):
    """The four networks. A new size is compiled once."""

    switch_nodes = count(8, "nodes", (1, 64), STATED, "Hidden nodes of the switch network")
    diet_nodes = count(5, "nodes", (1, 64), STATED, "Hidden nodes of the diet network")
    forage_nodes = count(16, "nodes", (1, 64), CALIBRATED, "Hidden nodes of the foraging-move network")
    explore_nodes = count(16, "nodes", (1, 64), CALIBRATED, "Hidden nodes of the exploratory-move network")
    saturation = quantity(12, "", (0, 1000), CALIBRATED, "Outputs whose sums exceed this tie, and one is drawn")
    food_scale = quantity(8, "g/m²", (0.001, 10_000), CALIBRATED, "Usable grass that is sensed as 1")
    fat_scale = quantity(0.3, "share", (0.01, 1), INFERRED, "Fat over body mass that is sensed as 1")
    date_sense = choice(["day_of_year", "share_of_season"], STATED, "The date that the networks are given")
