import time


def halfway(progress):
    progress(0.5)
    time.sleep(600)
