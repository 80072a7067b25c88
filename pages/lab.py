"""The Lab: what does the definition of a visit do to the answer?"""

from pages.common.navigation import start_page

start_page("Occupancy Lab")
