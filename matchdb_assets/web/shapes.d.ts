// What Python sends to the scripts, as far as they read it. A shape that has a class in Python has
// that class's name, and a test holds the two together.

// An organization.

interface Card {
  ein: string;
  name?: string | null;
  second_name?: string | null;
  address?: string | null;
  exempt_status?: string | null;
  org_type?: string | null;
  charity_class?: string | null;
  is_deductible?: boolean | null;
  revenue?: number | null;
  assets?: number | null;
  tax_period?: string | null;
  not_checked?: string | null;
  gift_note?: string | null;
  suggested_ein?: string | null;
  suggested_name?: string | null;
  suggestion_reason?: string | null;
}

interface Hit extends Card {
  matched_name: string | null;
  matched_variant: string | null;
  city: string | null;
  state: string | null;
  is_weak: boolean;
}

/** A name or an address, with when it was on record and who said it. */
interface OnRecord {
  source: string;
  variant_class: string;
  guard?: string | null;
  n_corroborators: number | null;
  first_vintage: string | null;
  last_vintage: string | null;
  spells: { since: string | null; until: string | null }[] | null;
}

type Years = { first_year: number | null; last_year: number | null };
type Grants = Years & { n_grants: number; amount: number | null };
type Counterpart = Grants & { other_ein: string | null; name: string | null };

/** The sections of a lookup. Those that are optional need sources that a release may lack. */
interface OrganizationRecord {
  card: Card | null;
  in_words: Record<string, string>;
  entity: (Card & { group_exemption_number: string | null; group_exemption_is_member: boolean | null })[];
  names: (OnRecord & { name: string })[];
  addresses: (OnRecord & Record<"street" | "unit" | "city" | "state" | "zip5", string | null>)[];
  events: { event: string; event_date: string | null }[];
  websites: { kind: string; site_key: string }[];
  relations: (Years & { related_ein: string; name: string | null; role: string })[];
  clusters: Cluster[];
  mission?: { text: string }[];
  applying?: Record<string, string>;
  people?: (Years & { name: string; title: string | null })[];
  years?: FinancialYear[];
  funders?: Counterpart[];
  grantees?: Counterpart[];
  unsure_funding?: Grants[];
}

// A review.

type Tier = "YES" | "MAYBE" | "NO";
/** The fields of a row that are not blank. */
type Query = Partial<Record<"name" | "dba" | "street" | "unit" | "city" | "state" | "zip" | "ein", string>>;

interface Candidate {
  ein: string;
  score: number;
  name: string | null;
  variant: string;
  legal_name: string | null;
  second_line: string | null;
  address: string | null;
  is_active: boolean;
  reason: string;
}

interface Case {
  key: string;
  rows: number[];
  query: Query;
  tier: Tier;
  reason: string;
  /** A review that was stored by 0.3.0 lacks it. */
  row_kind?: string | null;
  family_id: string | null;
  candidates: Candidate[];
}

interface Review {
  title: string;
  reference: string;
  build: string;
  /** A review of the first format lacks it, if its release has been pruned. */
  not_checked?: string[];
  n_rows: number;
  n_left_out: number;
  cases: Case[];
  organizations: Record<string, Card | undefined>;
}

type Remarks = Partial<Record<"kind" | "note" | "look_again" | "not_sanctioned", string>>;

interface Verdict extends Remarks {
  query: Query;
  ein: string;
  by: string;
  at: string;
  is_undone?: boolean;
}

/** With the key of its case. `is_saved` is the browser's own mark. */
type KeyedVerdict = Verdict & { key: string; is_saved?: boolean };
type VerdictElsewhere = KeyedVerdict & { list: string };
type SavedVerdicts = { format: string; version: string; verdicts: KeyedVerdict[] };
type OfflineData = { review: Review; format: string; verdicts: KeyedVerdict[]; ein_pattern: string };

// A saved list.

interface ReadOptions {
  sheet?: string | null;
  encoding?: string | null;
  header_row?: number | null;
}

interface ListState extends ReadOptions {
  id: string;
  name: string;
  added_at: string;
  stage: "uploading" | "columns" | "matching" | "matched" | "damaged";
  problem: string | null;
  columns: Record<string, string | undefined>;
  build: string | null;
  is_text: boolean;
  sheets: string[];
  top_rows: [number, string][];
  read_as: string;
  notes: string[];
  n_rows: number;
  headers: string[];
  first_rows: string[][];
  tiers: Partial<Record<Tier, number>>;
  grantor: string;
  pending: ReadOptions | null;
  n_to_match: number;
  n_matched: number;
}

type Progress = { tiers: ListState["tiers"]; n_maybes: number; n_decided: number };
type Copies = { list: string; n: number }[];

interface WrittenOutput {
  file: string;
  name: string;
  unapplied: string[];
  notes: string[];
}

interface DecidedGrantee {
  name: string;
  rows: number[];
  decision: string;
  decision_reason: string;
  is_warned: boolean;
  ein: string | null;
  legal_name: string | null;
  charity_class: string | null;
  review_note: string | null;
}

interface CheckSummary {
  files: Record<string, string>;
  is_current: boolean;
  not_checked: string[];
}

interface Decisions {
  summary: CheckSummary;
  grantees: DecidedGrantee[];
}

type ChangedDecision = Record<"name" | "was" | "now" | "why", string>;

// The server.

interface Freshness {
  files: Record<string, string>;
  lacking: string[];
  date: string | null;
  is_old: boolean;
  confirmed_on: string | null;
  command: string | null;
}

interface Run {
  stage: "running" | "done" | "failed" | "stopped";
  words: string;
  detail: string;
  share: number;
  lines: string[];
  is_new: boolean;
  skipped: string[];
}

interface SetupState {
  folder: string;
  mirror: string | null;
  names: Record<string, string>;
  states: string[];
  run: Run | null;
}

interface AboutServer {
  build: string;
  freshness: Freshness;
  is_sample: boolean;
  gaps: string;
  coverage: string;
  has_returns: boolean;
  ein_pattern: string;
  has_lists: boolean;
  upload_bytes: number;
  list_rows: number;
  statuses: string[];
  words: Record<"subsection" | "ntee" | "event", Record<string, string>>;
}

interface Schema {
  $ref?: string;
  type?: string;
  description?: string;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  enum?: string[];
  examples?: unknown[];
  properties?: Record<string, Schema>;
}

type JsonBody = { content: { "application/json": { schema: Schema } } };

interface Operation {
  description?: string;
  parameters?: { name: string; required: boolean; description?: string; schema: Schema }[];
  requestBody?: JsonBody;
  responses: Record<number, JsonBody>;
}

interface OpenApi {
  info: { description: string };
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

interface Browsed {
  total: number;
  rows: Hit[];
  counts: Record<string, Record<string, number>>;
  is_cut: boolean;
}
type Amounts = Record<
  | "revenue"
  | "income"
  | "expenses"
  | "assets"
  | "contributions"
  | "program_revenue"
  | "salaries"
  | "grants_paid"
  | "net_assets",
  number | null
>;
interface FinancialYear extends Amounts {
  ein: string;
  tax_period: string;
  form: string | null;
  employees: number | null;
}
interface Named {
  ein: string;
  name: string | null;
  city?: string | null;
  state: string | null;
}
interface Funder extends Named, Years {
  n_grants: number;
  n_grantees: number;
  total: number | null;
  median: number | null;
  in_kind: number;
  has_funded: boolean;
  examples: {
    ein: string | null;
    name: string | null;
    amount: number | null;
    tax_year: number;
    purpose: string | null;
  }[];
  how_to_apply: { is_preselected: boolean }[];
  applying: Record<string, string>;
}
interface Seat extends Named, Years {
  organization: string | null;
  title: string | null;
  pay: number | null;
  evidence: string | null;
}
interface Overlap extends Named {
  names: string[];
  evidence: string | null;
}
interface Grant extends Record<`${"funder" | "recipient"}_${"ein" | "name" | "city" | "state"}`, string | null> {
  direction: string;
  tax_year: number;
  amount: number | null;
  noncash_amount: number | null;
  purpose: string | null;
  recipient_kind: string;
  recipient_country: string | null;
  basis: string | null;
}
interface Cluster {
  cluster_id: string;
  label: string | null;
  cluster_type: string;
  size: number;
}
interface Member extends Named {
  role: string;
  active: boolean;
}
