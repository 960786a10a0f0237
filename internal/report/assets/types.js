// The data that Go hands over, as JSON in the element #data. This file has only types, and is no part of the page.
//
// The other scripts are joined into one by Page.Write, so they share one scope. page.js comes last and starts it all.
// The timeline's times are nanoseconds since the capture's start.

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {string} version
 * @property {Section[]} before The sections about all runs together that come first.
 * @property {Run[]} runs One, or the base and the new one of a comparison.
 * @property {Section[]} after
 */

/**
 * An export, or a job with one of its exports in detail.
 * @typedef {object} Run
 * @property {string} name
 * @property {Section[]} sections
 * @property {?Picture} timeline Null if there is nothing to draw.
 */

/**
 * One entry of the sidebar. A list that would be empty is absent.
 * @typedef {object} Section
 * @property {string} id
 * @property {string} title
 * @property {string} subject The export, job or comparison that it is about.
 * @property {string} [selection] Which part of it, unless that is all.
 * @property {string} [verdict]
 * @property {Reply[]} [replies]
 * @property {string[]} [lead]
 * @property {string[]} [text] Prose to copy.
 * @property {Card[]} [cards]
 * @property {string} [cardNote]
 * @property {Card[]} [findings]
 * @property {string[]} [warnings] Each is a code, ": " and a text.
 * @property {Figure[]} [figures]
 * @property {Table[]} [tables]
 * @property {string[]} [notes]
 * @property {Record<string, string[]>} [files] The lines of each source file that a table names.
 */

/** @typedef {{title: string, value: string, detail: string, advice?: string}} Card */

/** @typedef {{question: string, texts: string[], more?: string}} Reply `more` is the id of a section. */

/** @typedef {{source: string, alt: string}} Figure */

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {string} title
 * @property {string} empty What to say if there are no rows.
 * @property {Column[]} columns
 * @property {number[]} shown The indexes of the columns that are shown at first.
 * @property {Row[]} rows
 * @property {number} total The number of rows before any were left out.
 * @property {string} csv
 * @property {number} csvRows The number of rows in csv.
 * @property {string[]} [footnotes]
 * @property {boolean} [tree] Whether each row is followed by those below it.
 * @property {Link} link
 */

/**
 * What the rows of a table stand for in the timeline.
 * @typedef {object} Link
 * @property {Holds} [holds] Without it, they stand for nothing there.
 * @property {boolean} [byName] Whether a row stands for all events of its name. If not, it has a Jump.
 * @property {string} [noun] What such a row is called.
 */

/** @typedef {'ranges' | 'ops' | 'gaps' | 'calls' | 'other'} Holds What a lane's items are. */

/** @typedef {{start: number, end: number, pid?: number, id?: number}} Jump An event, and the ids of its lane. */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} title
 * @property {string} doc
 * @property {string} [unknown] Why a cell may be null.
 * @property {boolean} [text] Whether it holds words and not numbers.
 */

/**
 * The keys are short because a page has thousands of rows.
 * @typedef {object} Row
 * @property {(?string)[]} c The cells as they are shown; null is unknown.
 * @property {number[]} k The keys to sort by.
 * @property {number} [d] The depth in a tree.
 * @property {number[]} [m] The marks of its footnotes, counted from 1.
 * @property {Jump} [j]
 */

/**
 * A timeline, before timeline/decode.js unpacks it.
 * @typedef {object} Picture
 * @property {number} start
 * @property {number} end
 * @property {PictureLane[]} lanes
 * @property {PackedLayer[]} layers The coarsest first.
 * @property {string[]} texts The names and sentences that items refer to by their index.
 * @property {{name: string, phrase: string}[]} causes
 * @property {boolean} reduced Whether no layer has every event.
 * @property {Place[]} places The stretches that then have.
 * @property {string[]} notes
 */

/**
 * `id` is that of the lane's thread, or its GPU's device number.
 * @typedef {{group: string, title: string, class: string, pid: number, id: number}} PictureLane
 */

/** @typedef {{title: string, start: number, end: number}} Place */

/**
 * A stretch of time at one level of detail.
 * @typedef {object} PackedLayer
 * @property {number} start
 * @property {number} end
 * @property {number} bin The length of a bin of density, or 0 if the layer has every event.
 * @property {boolean} [picked] Whether it has only some single events, to be drawn over another layer.
 * @property {PackedTrack[]} tracks One for each lane.
 * @property {Record<number, number[]>} ranges The details of each range, by its id.
 */

/**
 * @typedef {object} PackedTrack
 * @property {number[]} slices Four numbers each: the start less the last one's, the length, the name and the id.
 * @property {number[][]} [details] In a lane of ops or gaps, those of each slice.
 * @property {string} [density] How full each bin is of what is too short for a slice, from "0" to "9".
 * @property {string} [causes] For a lane of gaps, each bin's main cause, as a letter from "a".
 */
