"""What columns are called, in known exports and in home-made sheets."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache


@dataclass(frozen=True)
class Role:
    label: str
    names: str
    """Header spellings, simplified and separated by spaces, the most trusted first."""


ROLES = {
    "species": Role(
        "Species",
        "species scientificname taxon taxonname speciesname latinname wetenschappelijkenaam "
        "recommendedtaxonname acceptedscientificname speciesscientificname scientific latin "
        "sciname binomial vetenskapligtnamn wissenschaftlichername nomscientifique commonname "
        "vernacularname englishname vernacular soort soortnaam art artnamn espece especie "
        "speciescode spp sp",
    ),
    "date": Role(
        "Date",
        "eventdate datetime date startdate datefrom observationdate observedon dateobserved "
        "recorddate surveydate visitdate sampledate sightingdate obsdate datestart dateseen "
        "dateofrecord daterecorded dateandtime eventstart datum startdatum fecha dato "
        "timestamp when",
    ),
    "gridref": Role(
        "Grid reference",
        "outputmapref gridref gridreference osgr osgridref osgridreference ngr outputgridref "
        "spatialreference mapref mapreference sref osgb osref igr irishgridref gr grid",
    ),
    "latitude": Role(
        "Latitude", "decimallatitude latitude lat latdd ddlat breedtegraad latitud breitengrad"
    ),
    "longitude": Role(
        "Longitude",
        "decimallongitude longitude lon long lng londd longdd ddlon lengtegraad longitud "
        "langengrad",
    ),
    "easting": Role(
        "Easting", "easting eastings east oseasting xlambert rdx ost xcoord xcoordinate x"
    ),
    "northing": Role(
        "Northing", "northing northings north osnorthing ylambert rdy nord ycoord ycoordinate y"
    ),
    "site": Role(
        "Site name",
        "siteid sitecode site sitename locationname location locality locationid place placename "
        "transect station plot pond locatie lokalnamn where",
    ),
    "recorder": Role(
        "Recorder",
        "recorder recordedby recorders recordername recorderid observer observers observerid "
        "observername collector collectors userlogin username userid user surveyor surveyors "
        "volunteer seenby waarnemer observator beobachter observateur who",
    ),
    "time": Role(
        "Time of day", "eventtime time starttime timeobservationsstarted timeofday tijd starttid"
    ),
    "end_date": Role("End date", "enddate dateto dateend slutdatum"),
    "date_type": Role("Date type", "datetype"),
    "year": Role("Year", "year startdateyear yr jaar jahr annee ar"),
    "month": Role("Month", "month startdatemonth maand monat mois manad"),
    "day": Role("Day", "day startdateday dayofmonth dag jour"),
    "position": Role(
        "Latitude, longitude",
        "latlon latlong latlng latitudelongitude coordinates gps wkt geometry",
    ),
    "square": Role(
        "Grid square", "monad 1kmsquare 1km gridsquare square cell tetrad hectad 10kmsquare 10km"
    ),
    "precision": Role(
        "Precision in metres",
        "coordinateuncertaintyinmeters coordinateuncertaintyinmetres coordinateuncertainty "
        "coordinateuncertaintym publicpositionalaccuracy positionalaccuracy precision precisionm "
        "accuracy accuracym uncertainty precisie noggrannhet",
    ),
    "obscured": Role("Place obscured", "coordinatesobscured obscured geoprivacy"),
    "crs": Role("Coordinate system", "crs epsg srid"),
    "full_name": Role("Name where Species is blank", "scientificname"),
    "rank": Role("Taxon rank", "taxonrank rank"),
    "group": Role(
        "Taxon group",
        "taxongroup speciesgroup taxonomicgroup informalgroup soortgroep iconictaxonname group",
    ),
    "kingdom": Role("Kingdom", "kingdom"),
    "phylum": Role("Phylum", "phylum"),
    "class": Role("Class", "class"),
    "order": Role("Order", "order"),
    "family": Role("Family", "family"),
    "genus": Role("Genus", "genus"),
    "status": Role(
        "Present or absent",
        "occurrencestatus presence present presenceabsence presentabsent detected seen found",
    ),
    "absent": Role("Marked absent", "zeroabundance absent absence"),
    "count": Role(
        "Count",
        "individualcount count quantity abundance number numberseen howmany aantal antal anzahl",
    ),
    "verification": Role(
        "Verification",
        "verificationstatus1 identificationverificationstatus verificationstatus verification "
        "recordstatus qualitygrade validationstatus verified confirmed zeker",
    ),
    "captive": Role("Captive or planted", "captivecultivated captive escape basisofrecord"),
    "list_id": Role(
        "List or visit id",
        "eventid listid visitid checklistid sampleid tripid samplingeventidentifier submissionid "
        "checklist trip visit list",
    ),
    "complete": Role("Complete list", "completelist allspeciesreported allobsreported complete"),
    "region": Role(
        "County or province", "vicecounty county stateprovince province provincie region state vc"
    ),
}
TAXONOMY = ("kingdom", "phylum", "class", "order", "family")

# Words within a header, tried in a home-made sheet when no header has one of the names above.
LOOSE_NAMES = {
    "date": "date",
    "recorder": "recorder|observer|surveyor|collector|recordedby|observedby",
    "gridref": "gridref|mapref",
    "latitude": "latitude",
    "longitude": "longitude",
    "easting": "easting",
    "northing": "northing",
    "species": "species|taxon|scientificname",
    "site": "^site|sitename|^location",
}
NOT_THE_THING_ITSELF = (
    "number|^no(?!rth)|count|total|group|certain|comment|notes|type|author|key|email|rank|description"
    "|input|enter|edit|verif|modif|creat|upload|identif|determ|submit|^other"
)
STATUS_WORDS = {
    "verification": {"accepted", "rejected", "unconfirmed", "verified", "unverified"},
    "status": {"present", "absent"},
}

# Headers that say which national grid they are on.
GRID_HINTS = {"xlambert": "EPSG:31370", "rdx": "EPSG:28992", "ost": "EPSG:3006"}


@dataclass(frozen=True)
class Export:
    """A known export: the headers that give it away, and where it departs from `ROLES`."""

    name: str
    signature: str
    names: dict[str, str] = field(default_factory=dict)
    zero_is_present: bool = False
    complete_lists_only: bool = False


_EBIRD_NAMES = {"species": "scientificname", "count": "", "group": "", "region": "county state"}

EBIRD = Export(
    "eBird Basic Dataset",
    "samplingeventidentifier observationdate",
    _EBIRD_NAMES | {"rank": "category", "captive": "exoticcode", "verification": "approved"},
    complete_lists_only=True,
)
CAMTRAP = Export(
    "Camtrap DP",
    "deploymentid observationtype",
    {"date": "eventstart timestamp", "list_id": "deploymentid", "count": ""},
)
PLAIN_SHEET = Export("Home-made sheet", "")

EXPORTS = (
    EBIRD,
    Export(
        "My eBird Data",
        "submissionid allobsreported",
        _EBIRD_NAMES | {"region": "county stateprovince"},
        complete_lists_only=True,
    ),
    CAMTRAP,
    Export("iRecord", "taxon outputmapref", {"date": "datefrom dateinterpreted date", "count": ""}),
    Export("NBN Atlas", "scientificname osgr"),
    Export("iNaturalist", "observedon scientificname", {"species": "scientificname", "time": ""}),
    Export("observation.org", "wetenschappelijkenaam datum"),
    Export("GBIF", "gbifid"),
    Export("Darwin Core", "scientificname basisofrecord"),
    Export("Darwin Core", "scientificname decimallatitude"),
    Export("Darwin Core", "scientificname occurrenceid"),
    Export("MapMate", "taxon gridref quantity", zero_is_present=True),
    PLAIN_SHEET,
)

_NOISE = re.compile(r"\(.*?\)|\[.*?\]|^(dwc|dcterms):|^https?://\S*/|wgs ?84|[\W_]+")


@lru_cache(maxsize=4096)
def simplified(header: str) -> str:
    """A header without letter case, accents, punctuation or a bracketed remark."""
    if re.search(r"\(column \d+\)$", header):
        return ""
    return _NOISE.sub("", unicodedata.normalize("NFKD", header[:100]).casefold())
