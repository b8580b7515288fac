"""How a command ends: with a result, with Esc, or with one message."""

from __future__ import unicode_literals

from contextlib import contextmanager

from ij import IJ, Prefs
from java.awt import GraphicsEnvironment
from java.lang import OutOfMemoryError, Thread, Throwable
from java.util.concurrent import Callable, Executors, TimeUnit

from fijibridge_menu import keep_modules

HEADLESS = GraphicsEnvironment.isHeadless()
POLL_MILLISECONDS = 50


class Refusal(Exception):
    """Its one argument names the cause and the remedy."""


class Cancelled(Exception):
    """The user pressed Esc, or Cancel."""


@contextmanager
def one_message(title):
    """Run a command so that a failure shows one message and no traceback."""
    IJ.resetEscape()
    IJ.showStatus("%s... (Esc cancels)" % title)
    try:
        yield
        IJ.showStatus("")
    except Cancelled:
        IJ.showStatus("%s: cancelled" % title)
    except (Exception, Throwable) as error:
        import textwrap

        message = explain(error)
        IJ.showStatus("")
        IJ.error(title, message if HEADLESS else textwrap.fill(message, 90, break_long_words=False))
    finally:
        IJ.showProgress(1.0)
        keep_modules()


def explain(error):
    if isinstance(error, Refusal):
        return error.args[0]
    if isinstance(error, (MemoryError, OutOfMemoryError)):
        return "Fiji ran out of memory; close some images, or see Edit > Options > Memory & Threads."
    return "Failed with %s." % (error.toString() if isinstance(error, Throwable) else repr(error))


def check_escape():
    if IJ.escapePressed() or Thread.currentThread().isInterrupted():
        raise Cancelled()


def in_background(work):
    thread = Thread(work, "Fiji Bridge")
    thread.setDaemon(True)
    thread.start()
    return thread


class _Task(Callable):
    def __init__(self, work, item):
        self.work, self.item = work, item

    def call(self):
        # An exception that crossed into Java would lose its class.
        try:
            self.result, self.error = self.work(self.item), None
        except (Exception, Throwable) as error:
            self.result, self.error = None, error


def in_parallel(work, items):
    """``work(item)`` for each item, on ImageJ's number of threads, with a progress bar and an eye on Esc."""
    pool = Executors.newFixedThreadPool(Prefs.getThreads())
    tasks = [_Task(work, item) for item in items]
    try:
        for done, (task, future) in enumerate([(task, pool.submit(task)) for task in tasks]):
            IJ.showProgress(done, len(tasks))
            while not future.isDone():
                check_escape()
                Thread.sleep(5)
            check_escape()
            if task.error is not None:
                raise task.error
        return [task.result for task in tasks]
    finally:
        pool.shutdownNow()
        pool.awaitTermination(1, TimeUnit.DAYS)  # TWS cannot be stopped within a slice
