from flask_smorest import Blueprint

blueprint = Blueprint("evidence", __name__)
