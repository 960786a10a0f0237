// The kinds of lane, and where each lane lies. Lengths are in CSS pixels.
//
//   | the gutter  | the plot                              | RIGHT_MARGIN
//   |             | 10 ms      20 ms      30 ms           |   RULER_HEIGHT, on a canvas of its own
//   | a group     |                                       |   GROUP_HEIGHT
//   |   a lane    |  [ item ]    [ item       ]           |   LANE_HEIGHT

const GUTTER = { wide: 150, narrow: 96, narrowBelow: 600 };
const RIGHT_MARGIN = 8;
const BOTTOM_MARGIN = 8;
const RULER_HEIGHT = 30;
const GROUP_HEIGHT = 24;
const LANE_HEIGHT = 20;

/**
 * @typedef {object} LaneKind
 * @property {Holds} holds
 * @property {string} label What comes before an item's name in its details, and stands in the legend.
 * @property {string} [colour] Without one, a gap is coloured by its cause and all else by its name.
 * @property {string} [ink] The colour of an item's name, if not that of the theme.
 */

/** @type {Record<string, LaneKind>} By the class that Go gives a lane. The legend lists them in this order. */
const LANE_KINDS = {
  range: { holds: 'ranges', label: 'Range' },
  projection: { holds: 'ranges', label: 'Range' },
  kernel: { holds: 'ops', label: 'Kernel', colour: '#1874bd', ink: '#fff' },
  graph: { holds: 'ops', label: 'Graph', colour: '#7fb2dc', ink: '#111' },
  memcpy: { holds: 'ops', label: 'Copy', colour: '#e69f00', ink: '#111' },
  memset: { holds: 'ops', label: 'Memset', colour: '#f2cf80', ink: '#111' },
  cuda: { holds: 'calls', label: 'CUDA call', colour: '#c25400', ink: '#fff' },
  mpi: { holds: 'calls', label: 'MPI call', colour: '#cc79a7', ink: '#111' },
  os: { holds: 'calls', label: 'OS call', colour: '#008561', ink: '#fff' },
  mark: { holds: 'other', label: 'Mark', colour: '#7a8496', ink: '#fff' },
  path: { holds: 'other', label: 'Critical path', colour: '#5d6778', ink: '#fff' },
  gap: { holds: 'gaps', label: 'Gap', ink: '#111' },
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
 * layOutLanes stacks the lanes.
 * @param {PictureLane[]} pictureLanes
 * @returns {{lanes: Lane[], height: number}}
 */
function layOutLanes(pictureLanes) {
  const lanes = [];
  let top = 0;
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
