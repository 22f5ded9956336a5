/** Where parts report what an operator should know. Each message is a whole sentence and holds no secret. */
export interface Log {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}
