// The kinds of lane, and where each lane lies. Lengths are in CSS pixels.
//
//   | GUTTER      | the plot                              | RIGHT_MARGIN
//   |             | 10 ms      20 ms      30 ms           |   RULER_HEIGHT
//   | a group     |                                       |   GROUP_HEIGHT
//   |   a lane    |  [ item ]    [ item       ]           |   LANE_HEIGHT

const GUTTER = 150;
const RIGHT_MARGIN = 8;
const BOTTOM_MARGIN = 8;
const RULER_HEIGHT = 30;
const GROUP_HEIGHT = 24;
const LANE_HEIGHT = 20;

/**
 * @typedef {object} LaneKind
 * @property {'ranges' | 'ops' | 'gaps' | 'other'} holds What an item's id stands for; see Item.
 * @property {string} label What comes before an item's name in its description.
 * @property {string} [colour] Without one, a gap is coloured by its cause and all else by its name.
 * @property {string} [ink] The colour of an item's name, if not that of the theme.
 */

/** @type {Record<string, LaneKind>} By the class that Go gives a lane. The legend lists the ops in this order. */
const LANE_KINDS = {
  range: { holds: 'ranges', label: 'Range' },
  projection: { holds: 'ranges', label: 'GPU span of' },
  mpi: { holds: 'other', label: 'MPI call', colour: '#cc79a7', ink: '#111' },
  mark: { holds: 'other', label: 'Mark', colour: '#d55e00', ink: '#fff' },
  path: { holds: 'other', label: 'Critical path', colour: '#4d5666', ink: '#fff' },
  gap: { holds: 'gaps', label: 'Idle, mostly because of', ink: '#111' },
  kernel: { holds: 'ops', label: 'kernel', colour: '#1874bd', ink: '#fff' },
  memcpy: { holds: 'ops', label: 'memcpy', colour: '#e69f00', ink: '#111' },
  memset: { holds: 'ops', label: 'memset', colour: '#009e73', ink: '#fff' },
  graph: { holds: 'ops', label: 'graph', colour: '#9467bd', ink: '#fff' },
};

/**
 * @typedef {object} LanePlace
 * @property {number} index Which of a layer's tracks is the lane's.
 * @property {LaneKind} kind
 * @property {number} top
 * @property {boolean} startsGroup
 * @property {boolean} showsTitle Of several lanes in a row with one title, only the first does.
 */

/** @typedef {PictureLane & LanePlace} Lane */

/**
 * layOutLanes stacks the lanes under the ruler.
 * @param {PictureLane[]} pictureLanes
 * @returns {{lanes: Lane[], height: number}}
 */
function layOutLanes(pictureLanes) {
  const lanes = [];
  let top = RULER_HEIGHT;
  for (const [index, lane] of pictureLanes.entries()) {
    const above = pictureLanes[index - 1];
    const startsGroup = above?.group !== lane.group;
    const showsTitle = startsGroup || above.title !== lane.title;
    const kind = LANE_KINDS[lane.class] ?? { holds: 'other', label: lane.class };
    if (startsGroup) {
      top += GROUP_HEIGHT;
    }
    lanes.push({ ...lane, index, kind, top, startsGroup, showsTitle });
    top += LANE_HEIGHT;
  }
  return { lanes, height: top + BOTTOM_MARGIN };
}

/** @param {Lane[]} lanes */
function laneAt(lanes, y) {
  return lanes.find(lane => y >= lane.top && y < lane.top + LANE_HEIGHT);
}
