/** A scene, file, checkpoint or argument is wrong. The message says where and why. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** The model broke one of its own rules while it ran. */
export class RunError extends Error {
  override readonly name = "RunError";
}
