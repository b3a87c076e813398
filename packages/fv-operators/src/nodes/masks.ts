import { type Field, type Roles, rolesOf, sameShape, snapshotField } from "@rb/network";

/** Checked copies of `active` and `fixed.where`, and the roles that they give. */
export interface Masks {
  active: Field | undefined;
  where: Field | undefined;
  roles: Roles | undefined;
}

/** Queries come in runs on one outline, and comparing a mask costs a sixth of reading it. */
let recent: Masks | undefined;

function isSame(known: Field | undefined, given: Field | undefined, shape: number[]): boolean {
  if (known === undefined || given === undefined) return known === given;
  const [ours, theirs] = [known.data, given?.data];
  if (theirs?.constructor !== ours.constructor || theirs.length !== ours.length) return false;
  if (!Array.isArray(given.shape) || !sameShape(given.shape, shape) || !sameShape(known.shape, shape)) return false;
  for (let i = 0; i < ours.length; i++) if (ours[i] !== theirs[i]) return false;
  return true;
}

/** `onSides` holds the roles of nodes that sides hold. */
export function readMasks(
  given: { active?: Field; fixed?: { where: Field } },
  shape: number[],
  count: number,
  onSides: Uint8Array | undefined,
): Masks {
  const { fixed } = given;
  const canRecur = !onSides && (fixed ? fixed.where : given.active) !== undefined;
  if (canRecur && recent && isSame(recent.active, given.active, shape) && isSame(recent.where, fixed?.where, shape)) {
    return recent;
  }
  const active = given.active === undefined ? undefined : snapshotField("active", given.active, shape);
  const where = fixed && snapshotField("fixed.where", fixed.where, shape);
  const masks = { active, where, roles: rolesOf(count, onSides, active, where) };
  if (canRecur) recent = masks;
  return masks;
}
