/* What page_data.c writes, and the little of Chart.js that series.js uses. */

/** A place in PageData.strings. */
type TextIndex = number;

/** The first `items` of `total`. */
interface Listed<T> {
    items: T[];
    total: number;
}

type TextType = "text" | "name" | "id";
type NumberType = "count" | "bytes" | "nanos" | "share" | "real" | "countChange" | "bytesChange";

/** A cell of a TextType is a TextIndex. A fact is a column with one cell. */
interface Column {
    label: string;
    type: TextType | NumberType;
    cells: (number | null)[];
}

interface Table {
    form: "table" | "tree" | "series" | "flames" | "timeline";
    title: TextIndex;
    columns: Column[];
    depths: number[];
    under: Record<number, Parts | undefined>;
    total: number;
    logX: boolean;
    logY: boolean;
    whole: boolean;
}

interface Listing {
    form: "listing";
    title: TextIndex;
    lines: Listed<[start: TextIndex, aside: TextIndex, tone: TextIndex]>;
}

type Colour = "plain" | "white" | "grey" | "black" | "alarm" | "absent";

interface Shape {
    label: TextIndex | null;
    colour: Colour;
    from: number;
    to: number;
}

interface Graph {
    form: "graph";
    title: TextIndex;
    nodes: Listed<Shape>;
    edges: Listed<Shape>;
    steps: Listed<{caption: TextIndex; changes: [ofEdge: boolean, shape: number, to: Colour][]}>;
}

type Exhibit = Table | Listing | Graph;

interface Finding {
    severity: "error" | "warning" | "info";
    kind: string;
    title: TextIndex;
    evidence: Listed<TextIndex>;
    advice: Listed<{text: TextIndex; isCommand: boolean}>;
    under: Parts | null;
}

interface Parts {
    facts: Listed<Column>;
    findings: Listed<Finding>;
    exhibits: Listed<Exhibit>;
    notes: Listed<TextIndex>;
}

interface PageData {
    title: TextIndex;
    report: Parts;
    strings: string[];
}

interface Axis {
    min: number;
    max: number;
    ticks: object[];
    chart: {width: number};
    isHorizontal(): boolean;
}

declare class Chart {
    constructor(canvas: HTMLCanvasElement, configuration: object);
    static defaults: {color: string; borderColor: string; font: {family: string}};
    destroy(): void;
}
