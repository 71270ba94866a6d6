export function isRead(sql: string): boolean {
  return /^(SHOW|DESCRIBE|SELECT) /.test(sql);
}
