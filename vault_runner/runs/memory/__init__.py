"""The one memory of items: has this job finished with this version of this note, row or entry?"""
