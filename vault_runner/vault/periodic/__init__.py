"""Daily, weekly and other periodic notes, and the Moment.js formats that name them."""
